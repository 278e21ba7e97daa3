package hotloop

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/evidence/chain"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
)

// A bout is two turns for each side.
const bout = 4

// turn is one write of a bout.
type turn struct {
	Version string    `json:"version"`
	Actor   string    `json:"actor"`
	Paths   []string  `json:"paths"`
	At      time.Time `json:"at"`
}

// flips keeps those of an object's meaningful writes that are part of a bout: two writers take turns at a field,
// or the whole content goes back and forth. The second shows a fight between writers that share a name, or have none.
func flips(writes []write) []write {
	flipped := make([]write, len(writes))
	mark := func(last []int, paths []string) {
		var turns []turn
		for _, i := range last {
			turns = append(turns, turn{writes[i].version, writes[i].Actors[0], writes[i].Paths, writes[i].at})
		}
		actors := slices.Compact(slices.Sorted(slices.Values([]string{turns[0].Actor, turns[1].Actor})))
		for _, i := range last {
			if flipped[i].turns == nil {
				flipped[i] = writes[i]
				flipped[i].pattern, flipped[i].turns = pattern{Paths: paths, Actors: actors}, turns
			}
		}
	}
	recent := func(last []int) bool {
		return len(last) == bout && writes[last[bout-1]].at.Sub(writes[last[0]].at) <= lookBack
	}
	byPath := map[string][]int{}
	for i, w := range writes {
		var contested []string
		for _, path := range w.Paths {
			last := append(byPath[path][max(0, len(byPath[path])+1-bout):], i)
			if byPath[path] = last; recent(last) && alternate(last, func(i int) string { return writes[i].Actors[0] }) {
				contested = append(contested, path)
			}
		}
		if len(contested) > 0 {
			mark(byPath[contested[0]], contested)
		} else if last := []int{i - 3, i - 2, i - 1, i}; last[0] >= 0 && recent(last) && alternate(last, func(i int) uint64 {
			return writes[i].content
		}) {
			mark(last, slices.MaxFunc([][]string{w.Paths, writes[i-1].Paths}, slices.Compare))
		}
	}
	return slices.DeleteFunc(flipped, func(w write) bool { return w.turns == nil })
}

func alternate[T any, V comparable](turns []T, of func(T) V) bool {
	return of(turns[0]) != of(turns[1]) && of(turns[0]) == of(turns[2]) && of(turns[1]) == of(turns[3])
}

// fight is the proof that a field keeps going back to the same two values.
type fight struct {
	paths []string
	sides [2]finding.Side
	turns [2]turn
}

// confirmFights reads the values. Writers that hand work to each other take turns too, but something else moves on.
func (j *judge) confirmFights(runs []*run) {
	var versions []chain.ID
	for _, r := range runs {
		for _, t := range r.turns {
			versions = append(versions, r.version(t.Version))
		}
	}
	contents := j.contents(versions)
	for _, r := range runs {
		var objects []json.RawMessage
		var changed []string
		for _, t := range r.turns {
			objects, changed = append(objects, contents[r.version(t.Version)]), append(changed, t.Paths...)
		}
		at := func(path string) func(json.RawMessage) string {
			return func(object json.RawMessage) string { return timeless(catalogue.FieldPath(path).In(object)) }
		}
		fought := slices.DeleteFunc(slices.Clone(r.Paths), func(path string) bool { return !alternate(objects, at(path)) })
		progress := slices.ContainsFunc(changed, func(path string) bool {
			return !strings.HasSuffix(path, "observedGeneration") &&
				(at(path)(objects[0]) != at(path)(objects[2]) || at(path)(objects[1]) != at(path)(objects[3]))
		})
		if len(fought) == 0 || progress || slices.ContainsFunc(objects, func(o json.RawMessage) bool { return o == nil }) {
			continue
		}
		f := fight{paths: fought}
		for i, t := range r.turns[:2] {
			const longest = 80
			value := catalogue.FieldPath(fought[0]).In(objects[i]).Raw
			if letters := []rune(value); len(letters) > longest {
				value = string(letters[:longest]) + "…"
			}
			f.turns[i], f.sides[i] = t, finding.Side{Writer: cmp.Or(t.Actor, unknown), Value: value}
		}
		r.proof = f
	}
}

func (p fight) tell(t *telling) {
	a, b, path := p.turns[0].Actor, p.turns[1].Actor, p.paths[0]
	t.Cause, t.Loop.Paths, t.Loop.Sides, t.Loop.Writer =
		FieldFight, p.paths, p.sides[:], strings.Join(slices.Compact([]string{p.sides[0].Writer, p.sides[1].Writer}), " and ")
	act := func(side int, field string) string {
		if p.sides[side].Value == "" {
			return writerName(p.turns[side].Actor) + " removes " + field
		}
		return fmt.Sprintf("%s sets %s to %s", writerName(p.turns[side].Actor), field, p.sides[side].Value)
	}
	t.Summary = fmt.Sprintf("%s %s fought over: %s, and %s. That %s %s: %s.",
		t.subject.Ref, t.tense("is being", "was"), act(0, path), act(1, "it"),
		t.tense("happens", "happened"), perSecond(t.subject.rate()), t.subject.extent())
	if len(p.paths) > 1 {
		t.Summary += fmt.Sprintf(" With it goes %s.", wording.List(p.paths[1:]))
	}
	for side, turn := range p.turns {
		t.observed(turn.At, t.subject.Key, turn.Version, act(side, path))
	}
	t.latest()

	step := fmt.Sprintf("Let only one of %s and %s set %s: take it out of the other's desired state, or have that ignore it.", a, b, path)
	if a == b || a == "" || b == "" {
		step = fmt.Sprintf("Find the two writers of %s in the audit log, and let only one set it.", path)
	}
	if a == b {
		t.Confidence = finding.Inferred
		t.Unknowns = append(t.Unknowns, "Whether it is two writers under one name, or one that disagrees with itself.")
	}
	t.NextSteps = append(t.NextSteps, step)
	t.unnamedWriter(a, b)
}
