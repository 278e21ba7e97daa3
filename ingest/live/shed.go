package live

import (
	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// tier ranks versions by how long they are kept as the journal fills.
type tier int

const (
	shedNothing tier = iota
	heartbeats
	updates
	creations
	deletions
)

// The reasons that Config.Dropped is given.
const (
	DropHeartbeat = "heartbeat"
	DropUpdate    = "update"
	DropCreation  = "creation"
	DropDeletion  = "deletion"
	// DropLoopContent is a write that is recorded without its patch.
	DropLoopContent = "loop-content"
	DropUnusable    = "unusable"
)

var tiers = [...]struct {
	shedFrom float64
	reason   string
}{heartbeats: {0.7, DropHeartbeat}, updates: {0.8, DropUpdate}, creations: {0.9, DropCreation}, deletions: {0.98, DropDeletion}}

// Below this fullness, a kind of which something was left out is listed again.
const relieved = 0.5

func tierOf(s track.Sighting, ref record.Ref, known bool) tier {
	switch {
	case ref.IsEvent():
		return updates
	case s.Action == track.Deleted, tree.String(s.Object, "metadata", "deletionTimestamp") != "":
		return deletions
	case !known:
		return creations
	case ref.IsLease():
		return heartbeats
	}
	return updates
}

// sheds reports whether a version is to be left out. The tracker then goes on holding the last that
// was sent, so no patch loses its base, and the next list shows the net change as after any other gap.
func (k *kindWatcher) sheds(t tier) bool {
	if t > k.shed && k.journal.Fullness() < tiers[t].shedFrom {
		return false
	}
	k.startShedding(t)
	k.config.Dropped(tiers[t].reason)
	return true
}

func (k *kindWatcher) startShedding(t tier) {
	if k.shed == shedNothing {
		k.shedSince = k.lastTaken
		k.update(func(s *status) { s.shedding = true })
		k.config.Log.Warn().Str("kind", k.groupKind).Msg("the spool is nearly full, so records are left out; that time will show as a gap")
	}
	k.shed = max(k.shed, t)
}

// Shedding reports whether any kind is unwatched for want of room.
func (w *Watcher) Shedding() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, kind := range w.kinds {
		if kind.shedding {
			return true
		}
	}
	return false
}

// relieve ends the watches that have left something out, once there is room to list their kinds again.
func (w *Watcher) relieve() {
	if w.journal.Fullness() >= relieved {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, kind := range w.kinds {
		if kind.shedding && kind.interrupt != nil {
			kind.interrupt()
		}
	}
}
