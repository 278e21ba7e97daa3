package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/schema/record"
)

// status is a value taken apart, so that two can be compared without regard to times or order.
type status struct {
	// entries holds the leaves below each top-level field. A plain value is the entry "".
	entries map[string]map[string]string
	// updated holds the latest time that each entry gives.
	updated map[string]time.Time
}

func statusOf(value gjson.Result) status {
	s := status{map[string]map[string]string{}, map[string]time.Time{}}
	fields := map[string]gjson.Result{"": value}
	if value.IsObject() {
		fields = value.Map()
	}
	for entry, field := range fields {
		s.entries[entry] = map[string]string{}
		s.add(entry, "", field)
	}
	return s
}

func (s status) add(entry, path string, value gjson.Result) {
	switch {
	case value.IsObject():
		for name, field := range value.Map() {
			s.add(entry, path+"."+name, field)
		}
	case value.IsArray():
		var unnamed []string
		for _, item := range value.Array() {
			if name := cmp.Or(item.Get("type").Str, item.Get("name").Str); name != "" {
				s.add(entry, path+"["+name+"]", item)
			} else {
				unnamed = append(unnamed, fmt.Sprint(statusOf(item).plain()))
			}
		}
		if slices.Sort(unnamed); len(unnamed) > 0 {
			s.entries[entry][path] = strings.Join(unnamed, ", ")
		}
	case value.Type != gjson.Null:
		if at, err := time.Parse(time.RFC3339, value.Str); err == nil {
			s.updated[entry] = record.Later(s.updated[entry], at)
		} else {
			// Each cluster hashes with a key of its own, so hashes cannot be compared.
			s.entries[entry][path] = record.Redacted.ReplaceAllLiteralString(value.String(), "(redacted)")
		}
	}
}

// plain spells all the leaves in one text.
func (s status) plain() string {
	var leaves []string
	for entry, values := range s.entries {
		for path, value := range values {
			leaves = append(leaves, strings.TrimPrefix(entry+path+"="+value, "="))
		}
	}
	slices.Sort(leaves)
	return strings.Join(leaves, " ")
}

// difference is one leaf, or one whole entry, with what each side has.
type difference struct{ entry, path, hub, there string }

const (
	absent  = "absent"
	present = "present"
)

// differences puts those with a value on both sides first. A hub may keep only part of an entry, so a leaf that it lacks is none.
func differences(hub, there status) []difference {
	var valued, lacking []difference
	entries := slices.AppendSeq(slices.Collect(maps.Keys(hub.entries)), maps.Keys(there.entries))
	slices.Sort(entries)
	for _, entry := range slices.Compact(entries) {
		said, found := hub.entries[entry], there.entries[entry]
		if said == nil {
			lacking = append(lacking, difference{entry, "", absent, present})
			continue
		} else if found == nil {
			lacking = append(lacking, difference{entry, "", present, absent})
			continue
		}
		for _, path := range slices.Sorted(maps.Keys(said)) {
			if value, has := found[path]; !has {
				lacking = append(lacking, difference{entry, path, said[path], absent})
			} else if value != said[path] {
				valued = append(valued, difference{entry, path, said[path], value})
			}
		}
	}
	// Free text says less than a number or a phase.
	slices.SortStableFunc(valued, func(a, b difference) int { return cmp.Compare(strings.Count(a.hub, " "), strings.Count(b.hub, " ")) })
	return append(valued, lacking...)
}
