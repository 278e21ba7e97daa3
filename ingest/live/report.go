package live

import (
	"time"

	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// report gives the journal a sighting's record, and with it the position.
func (k *kindWatcher) report(sighting track.Sighting) {
	k.tracking.Lock()
	defer k.tracking.Unlock()
	var records record.Batch
	if sighting.Action != "BOOKMARK" {
		records = k.observe(sighting)
	}
	if k.shed == shedNothing {
		k.lastTaken = k.caughtUp
	}
	k.send(records)
}

func (k *kindWatcher) observe(sighting track.Sighting) record.Batch {
	ref := track.RefOf(sighting.Object)
	held := k.tracker.HeldVersion(ref.UID)
	unchanged := sighting.Action != track.Deleted && held == tree.String(sighting.Object, "metadata", "resourceVersion")
	if !unchanged && k.sheds(tierOf(sighting, ref, held != "")) {
		k.tracker.Skip(ref.UID)
		return record.Batch{}
	}
	sighting.Folded = k.shed > shedNothing
	records, err := k.tracker.Observe(sighting)
	if err == nil {
		// The sink would set the whole batch aside.
		err = records.Validate()
	}
	if err != nil {
		// One unusable object must not stop its kind.
		k.config.Log.Error().Err(err).Str("kind", k.groupKind).Msg("an object was not recorded")
		k.config.Dropped(DropUnusable)
		k.tracker.Skip(ref.UID)
		return record.Batch{}
	}
	if definesKinds(k.groupKind) && records.Len() > 0 {
		signal(k.rediscover)
	}
	return records
}

func (k *kindWatcher) markBusy() {
	now := k.api.now()
	k.update(func(s *status) { s.busySince = now })
}

// send is called with k.tracking held, as flush is.
func (k *kindWatcher) send(records record.Batch) {
	for i := range records.Changes {
		k.limit(&records.Changes[i])
	}
	k.markBusy()
	k.notePosition()
	k.flush(records)
	k.update(func(s *status) { s.busySince = time.Time{} })
}

func (k *kindWatcher) flush(records record.Batch) {
	k.journal.Add(records, k.notes)
	clear(k.notes)
}
