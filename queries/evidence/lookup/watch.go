package lookup

import (
	"slices"
	"strings"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// kindWatch sorts clusters by how they watched one kind.
type kindWatch struct {
	kind string
	// watched holds the clusters that ever recorded every object of the kind.
	watched []string
	// dumped is true if a dump holds objects of the kind.
	dumped bool
	// lacking maps what a cluster's record lacks to the clusters where it does.
	lacking map[lack][]string
}

type lack struct{ state, why string }

func watchOf(kind string, clusters []string, fleet coverage.Fleet) kindWatch {
	w := kindWatch{kind: kind, lacking: map[lack][]string{}}
	for _, name := range clusters {
		var ever, whole, dumped bool
		var why string
		if cluster := fleet[name]; cluster != nil {
			ever, why = cluster.Watch(kind)
			whole = slices.ContainsFunc(cluster.Spans, func(span record.Coverage) bool {
				return !span.Excerpt && slices.Contains(span.Watched, kind)
			})
			dumped = slices.ContainsFunc(cluster.Spans, func(span record.Coverage) bool {
				return record.FromSnapshot(span.Source) && slices.Contains(span.Watched, kind)
			})
		}
		missing := lack{"was not watched", why}
		switch {
		case whole:
			w.watched = append(w.watched, name)
			if why == "" {
				continue
			}
			missing.state = "is no longer watched"
		case dumped:
			w.dumped, missing = true, lack{state: "is stored only from dumps"}
		case ever:
			missing = lack{state: "is stored only for the objects of an exported finding"}
		}
		w.lacking[missing] = append(w.lacking[missing], name)
	}
	return w
}

func (w kindWatch) String() string {
	var clauses []string
	for missing, clusters := range w.lacking {
		clause := missing.state + " on " + wording.Some(clusters)
		if missing.why != "" {
			clause += " (" + missing.why + ")"
		}
		clauses = append(clauses, clause)
	}
	slices.Sort(clauses)
	if len(clauses) > maxSuggestions {
		clauses = append(clauses[:maxSuggestions], "is lacking on others, as the clusters view shows")
	}
	if len(w.watched) > 0 {
		clauses = slices.Insert(clauses, 0, "was watched on "+wording.Some(w.watched))
	}
	return w.kind + " " + strings.Join(clauses, ", and ")
}
