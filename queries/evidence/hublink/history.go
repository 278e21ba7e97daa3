package hublink

import (
	"slices"

	"github.com/fleetline/fleetline/queries/evidence/chain"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// So many versions of each object are read at a time.
const page = 1000

// history is one object's compared content, as far as its records have been read.
type history struct {
	life *lifecycle.Life
	eras []era
	// last is the last record that was read, and read sums them all.
	last record.Change
	read checksum
}

type checksum struct{ count, sum uint64 }

func newHistory(life *lifecycle.Life) *history {
	return &history{life: life, eras: make([]era, len(life.Restores.Times)+1)}
}

func (h *history) bytes() (total int) {
	for _, e := range h.eras {
		total += e.bytes
	}
	return total
}

// broken reports whether a version could not be rebuilt. A record that is not among those read may yet mend that.
func (h *history) broken() bool {
	return slices.ContainsFunc(h.eras, func(e era) bool { return e.broken })
}

// params selects the histories' records, either those that have been read or those that follow.
func params(histories []*history, objects []any, paths pathsByKind, unread bool) store.Params {
	begun, versions, times := []string{}, []string{}, []int64{}
	for _, h := range histories {
		if h.read.count > 0 {
			begun, versions = append(begun, h.life.Cluster+" "+h.life.UID), append(versions, h.last.ResourceVersion)
			times = append(times, h.last.Time.UnixMicro())
		}
	}
	return store.Params{
		"objects": objects, "prefixes": paths.param(), "begun": begun, "versions": versions, "times": times, "unread": unread,
	}
}

func historyFields(h *history) []any { return store.KeyFields(h.life.Key) }

// forgetOutdated empties the histories whose records are no longer those that were read, as when a late one has come.
func (l *loader) forgetOutdated(histories []*history, paths pathsByKind) error {
	for some, objects := range store.Tuples(histories, historyFields) {
		stored := map[record.Key]checksum{}
		var key record.Key
		var c checksum
		err := l.DB.Scan(l.Ctx, sqlFile("checksums.sql"), params(some, objects, paths, false),
			append(store.KeyColumns(&key), &c.count, &c.sum), func() { stored[key] = c })
		if err != nil {
			return err
		}
		for _, h := range some {
			if stored[h.life.Key] != h.read {
				*h = *newHistory(h.life)
			}
		}
	}
	return nil
}

// extend reads the rest of some histories.
func (l *loader) extend(histories []*history, paths pathsByKind) error {
	for len(histories) > 0 {
		var unfinished []*history
		for some, objects := range store.Tuples(histories, historyFields) {
			changes, chosen := map[record.Key][]record.Change{}, params(some, objects, paths, true)
			chosen["limit"] = page
			err := l.DB.EachChange(l.Ctx, sqlFile("page.sql"), chosen,
				func(key record.Key, change record.Change) { changes[key] = append(changes[key], change) })
			if err != nil {
				return err
			}
			for _, h := range some {
				if len(changes[h.life.Key]) == page {
					unfinished = append(unfinished, h)
				}
				changes[h.life.Key] = h.advance(changes[h.life.Key])
			}
			if err := l.rebuild(some, changes, paths); err != nil {
				return err
			}
		}
		histories = unfinished
	}
	return nil
}

// advance notes the next records as read, and returns the versions to add for them.
func (h *history) advance(records []record.Change) []record.Change {
	first := h.read.count == 0
	for _, c := range records {
		h.last, h.read = c, checksum{h.read.count + 1, h.read.sum + c.Rank() + c.ContentHash}
	}
	if first {
		return h.life.InOrder(records)
	}
	return records
}

func (l *loader) rebuild(histories []*history, changes map[record.Key][]record.Change, paths pathsByKind) error {
	sightings := map[chain.ID]*record.Change{}
	for key, versions := range changes {
		for i := range versions {
			sightings[chain.IDOf(key.Cluster, &versions[i])] = &versions[i]
		}
	}
	bodies, err := chain.LoadWhole(l.Ctx, l.DB, sightings)
	if err != nil {
		return err
	}
	for _, h := range histories {
		for _, change := range changes[h.life.Key] {
			// A version that cannot be rebuilt says nothing.
			body, _ := bodies.Whole(chain.IDOf(h.life.Cluster, &change))
			h.eras[h.life.Restores.Before(&change)].add(change, body, paths[h.life.GroupKind()])
		}
	}
	return nil
}
