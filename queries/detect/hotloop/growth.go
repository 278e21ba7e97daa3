package hotloop

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/evidence/chain"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// additions keeps those of an object's meaningful writes whose patch adds to a list, a map or a text.
func additions(writes []write) (added []write) {
	type text struct {
		value string
		at    time.Time
	}
	texts := map[string]text{}
	for _, w := range writes {
		gains := map[string]int{}
		for _, operation := range gjson.Parse(w.patch).Array() {
			pointer, value := operation.Get("path").Str, operation.Get("value").Str
			if strings.HasPrefix(pointer, "/metadata/managedFields") || pointer == "/metadata/resourceVersion" {
				continue
			}
			switch container := pointer[:max(0, strings.LastIndex(pointer, "/"))]; operation.Get("op").Str {
			case "add":
				gains[container]++
			case "remove":
				gains[container]--
			case "replace":
				if old := texts[pointer]; w.at.Sub(old.at) <= lookBack && len(value) > len(old.value) &&
					strings.Contains(value, old.value) {
					gains[pointer]++
				}
				texts[pointer] = text{value, w.at}
			}
		}
		// The shortest is the outermost: what shifts along a list seems to gain and lose fields.
		for _, container := range slices.Sorted(maps.Keys(gains)) {
			if gains[container] > 0 && container != "" {
				w.pattern = pattern{Paths: []string{pathOf(container)}, Actors: w.Actors}
				added = append(added, w)
				break
			}
		}
	}
	return added
}

// pathOf spells a JSON pointer as a field's path.
func pathOf(pointer string) string {
	var path string
	for step := range strings.SplitSeq(pointer[1:], "/") {
		step = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
		if _, err := strconv.ParseUint(step, 10, 32); err == nil {
			path += "[" + step + "]"
		} else {
			path += record.FieldStep(step)
		}
	}
	return strings.TrimPrefix(path, ".")
}

// growth is the proof that a field has kept what was added to it.
type growth struct {
	from, to           int
	unit               string
	fromBytes, toBytes int
	// repeats is true if most of what was added is there already, apart from its time.
	repeats bool
}

func measure(value gjson.Result) (size int, unit string, repeated int) {
	var parts []gjson.Result
	switch {
	case value.IsObject():
		return len(value.Map()), "key", 0
	case value.IsArray():
		parts, size, unit = value.Array(), len(value.Array()), "item"
	default:
		for line := range strings.Lines(value.Str) {
			parts = append(parts, gjson.Result{Raw: line})
		}
		size, unit = len(value.Str), "byte"
	}
	distinct := map[string]bool{}
	for _, part := range parts {
		distinct[timeless(part)] = true
	}
	return size, unit, len(parts) - len(distinct)
}

// confirmGrowth takes repeats for a loop at once. New entries could be progress, so they must go on for longer.
func (j *judge) confirmGrowth(runs []*run) {
	var versions []chain.ID
	for _, r := range runs {
		versions = append(versions, r.version(r.firstVersion), r.version(r.lastVersion))
	}
	contents := j.contents(versions)
	for _, r := range runs {
		first, last, field := contents[r.version(r.firstVersion)], contents[r.version(r.lastVersion)], catalogue.FieldPath(r.Paths[0])
		from, _, repeatedBefore := measure(field.In(first))
		to, unit, repeated := measure(field.In(last))
		most := int(r.writes+1) / 2
		g := growth{from, to, unit, len(first), len(last), repeated-repeatedBefore >= most}
		if first != nil && to-from >= most && (g.repeats || r.looped >= sustained) {
			r.proof = g
		}
	}
}

func (p growth) tell(t *telling) {
	// etcd's default limit on a request.
	const limit = 1536 << 10
	s := t.subject
	path, writer := s.Paths[0], writerName(s.Actors[0])
	t.Cause = UnboundedGrowth
	t.Summary = fmt.Sprintf("%s %s growing: %s %s to %s %s. It went from %d to %s in %s, from %s.", s.Ref, t.tense("keeps", "kept"), writer,
		t.tense("adds", "added"), path, perSecond(s.rate()), p.from, wording.Count(p.to, p.unit),
		wording.Duration(s.looped), wording.Time(s.first))
	advice := "cap " + path + ", or keep that history elsewhere"
	if p.repeats {
		t.Summary += " The entries repeat each other, apart from any times."
		advice = "update the entry that is already in " + path + ", instead of adding another"
	} else {
		t.Confidence = finding.Inferred
		t.Unknowns = append(t.Unknowns, "Whether it has a bound: the entries differ, so this could be long work that will end.")
	}
	if gained := p.toBytes - p.fromBytes; t.End == nil && gained > 0 && p.toBytes < limit {
		left := time.Duration(float64(limit-p.toBytes) / float64(gained) * float64(s.looped))
		t.Summary += fmt.Sprintf(" At this pace it reaches etcd's default limit of 1.5 MiB in about %s, and writes to it fail.",
			wording.Duration(left.Round(time.Minute)))
	}
	t.observed(s.first, s.Key, s.firstVersion, fmt.Sprintf("%s has %s, and the object %d bytes",
		path, wording.Count(p.from, p.unit), p.fromBytes))
	t.observed(s.last, s.Key, s.lastVersion, fmt.Sprintf("%s has %s, and the object %d bytes",
		path, wording.Count(p.to, p.unit), p.toBytes))
	t.NextSteps = append(t.NextSteps, fmt.Sprintf("Have %s %s.", addressee(s.Actors[0]), advice))
	t.unnamedWriter(s.Actors...)
}
