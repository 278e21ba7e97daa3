package lifecycle

import (
	"cmp"
	"slices"
)

// Tie is one instance of a relation from the catalogue.
type Tie struct {
	From, To *Life
	Relation string
	// Owns makes it a race to create To once From is asked to go.
	Owns bool
}

// AddTies takes all ties from one life.
func (w *World) AddTies(ties []Tie) {
	for _, tie := range ties {
		w.tiesFrom[tie.From], w.tiesTo[tie.To] = append(w.tiesFrom[tie.From], tie), append(w.tiesTo[tie.To], tie)
	}
}

// Tied returns the objects that some relations lead to from l, or that any does if none is named, in key order.
func (w *World) Tied(l *Life, relations ...string) []*Life {
	var lives []*Life
	for _, tie := range w.tiesFrom[l] {
		if len(relations) == 0 || slices.Contains(relations, tie.Relation) {
			lives = append(lives, tie.To)
		}
	}
	return sorted(lives)
}

// TiesTo returns the ties that lead to l, from the earliest deletion first.
func (w *World) TiesTo(l *Life) []Tie {
	return slices.SortedFunc(slices.Values(w.tiesTo[l]), func(a, b Tie) int {
		return cmp.Or(a.From.Requested.Earliest.Compare(b.From.Requested.Earliest), a.From.Compare(b.From.Key),
			cmp.Compare(a.Relation, b.Relation))
	})
}
