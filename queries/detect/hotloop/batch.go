package hotloop

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// stretch is a range of one kind's writes.
type stretch struct {
	kind record.Key
	coverage.Interval
}

func wholeMinutes(since, until time.Time) coverage.Interval {
	return coverage.Interval{Since: since.Truncate(time.Minute), Until: until.Truncate(time.Minute).Add(time.Minute)}
}

// batch is some kinds whose stretches are read in one query.
type batch struct {
	coverage.Interval
	kinds  []record.Key
	tuples []any
}

func (b batch) params(margin time.Duration) store.Params {
	return store.Params{"kinds": b.tuples, "since": b.Since.Add(-margin).UnixMicro(), "until": b.Until.Add(margin).UnixMicro()}
}

// batches joins the stretches that are much the same, as those of live clusters are. One cluster's backlog stays apart.
func batches(stretches []stretch) iter.Seq[batch] {
	const small = 20 * time.Minute
	slices.SortFunc(stretches, func(a, b stretch) int {
		return cmp.Or(cmp.Compare(b.Duration(), a.Duration()), a.Since.Compare(b.Since))
	})
	var joined []batch
	for _, s := range stretches {
		union := func(b batch) coverage.Interval {
			return coverage.Interval{Since: record.Earlier(b.Since, s.Since), Until: record.Later(b.Until, s.Until)}
		}
		at := slices.IndexFunc(joined, func(b batch) bool { return union(b).Duration() <= max(small, 3*s.Duration()) })
		if at < 0 {
			at, joined = len(joined), append(joined, batch{Interval: s.Interval})
		}
		joined[at].Interval, joined[at].kinds = union(joined[at]), append(joined[at].kinds, s.kind)
	}
	return func(yield func(batch) bool) {
		for _, b := range joined {
			slices.SortFunc(b.kinds, record.Key.Compare)
			for kinds, tuples := range store.Tuples(slices.Compact(b.kinds), store.KindFields) {
				if !yield(batch{b.Interval, kinds, tuples}) {
					return
				}
			}
		}
	}
}
