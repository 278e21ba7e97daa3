package silence

import (
	_ "embed"
	"math/big"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/inquiry"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// slot is the time that one bit of the table pulses stands for.
const slot = 5 * time.Second

//go:embed pulses.sql
var pulsesSQL string

// writer is whoever writes one field of one kind on one cluster.
type writer struct {
	record.Key
	path string
	// entry is nil unless the catalogue has it. Such a writer has one actor.
	entry  *catalogue.RegularWriter
	actors []string
	// slots holds in order the start of each slot in which it wrote.
	slots []time.Time
}

func cataloguedPaths(q *inquiry.Inquiry) []string {
	paths := []string{}
	for _, entry := range q.Catalogue.RegularWriters {
		paths = append(paths, string(entry.Path))
	}
	return paths
}

// readWriters returns each kind's writers, the catalogued ones first.
func readWriters(q *inquiry.Inquiry, kinds []record.Key) (map[record.Key][]*writer, error) {
	writers := map[record.Key][]*writer{}
	for _, tuples := range store.Tuples(kinds, func(k record.Key) []any { return []any{k.Cluster, k.Kind, k.Group} }) {
		query := store.Query{SQL: pulsesSQL, Params: store.Params{"kinds": tuples, "paths": cataloguedPaths(q)}}
		err := q.DB.Each(q.Ctx, query, func(row store.Row) error {
			var (
				kind        record.Key
				path, actor string
				timeOnly    bool
				since       time.Time
				slots       big.Int
			)
			if err := row.Scan(&kind.Cluster, &kind.Group, &kind.Kind, &path, &actor, &timeOnly, &since, &slots); err != nil {
				return err
			}
			entry := q.Catalogue.RegularWriter(kind.GroupKind(), path, actor)
			if entry == nil && (!timeOnly || actor == "" || q.Catalogue.Heartbeat(kind.Ref, []string{path})) {
				return nil
			}
			at := slices.IndexFunc(writers[kind], func(w *writer) bool {
				return w.path == path && w.entry == entry && (entry != nil || w.actors[0] == actor)
			})
			if at < 0 {
				if entry == nil {
					at = len(writers[kind])
				}
				at = max(at, 0)
				writers[kind] = slices.Insert(writers[kind], at, &writer{Key: kind, path: path, entry: entry})
			}
			writers[kind][at].add(actor, since, &slots)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for kind := range writers {
		for _, w := range writers[kind] {
			slices.SortFunc(w.slots, time.Time.Compare)
			w.slots = slices.CompactFunc(w.slots, time.Time.Equal)
		}
	}
	return writers, nil
}

func (w *writer) add(actor string, since time.Time, slots *big.Int) {
	if !slices.Contains(w.actors, actor) {
		w.actors = append(w.actors, actor)
	}
	for bit := range slots.BitLen() {
		if slots.Bit(bit) == 1 {
			w.slots = append(w.slots, since.UTC().Add(time.Duration(bit)*slot))
		}
	}
}

// pause lies between two slots with writes. The second is record.MaxTime if none has followed.
type pause struct {
	lastSlot, nextSlot time.Time
	// usual is the median of the few pauses before it.
	usual time.Duration
}

// pauses returns those that could be a silence.
func (w *writer) pauses(least time.Duration) (found []pause) {
	for i, last := range w.slots {
		p := pause{lastSlot: last, nextSlot: record.MaxTime}
		if i+1 < len(w.slots) {
			p.nextSlot = w.slots[i+1]
		}
		length := p.nextSlot.Sub(last)
		if length == slot || length+slot < least || w.entry == nil && i+1 < steadyBeats {
			continue
		}
		var before []time.Duration
		for j := max(1, i+2-steadyBeats); j <= i; j++ {
			before = append(before, w.slots[j].Sub(w.slots[j-1]))
		}
		// A writer with a long period pauses like this after every write.
		if p.usual = median(before); length+slot >= 2*p.usual {
			found = append(found, p)
		}
	}
	return found
}

// median is the upper one, and 0 of nothing.
func median(durations []time.Duration) time.Duration {
	if len(durations) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(durations))[len(durations)/2]
}
