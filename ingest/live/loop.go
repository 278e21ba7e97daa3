package live

import (
	"maps"
	"slices"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

// DefaultLoopBudget is in bytes a second, before compression.
const DefaultLoopBudget = 32 << 10

const (
	// A loop may use this many seconds of the budget at once, so that its beginning is recorded whole.
	loopBurstSeconds = 240
	// These are the analyser's own defaults: writes in a minute to one object, and meaningless ones to one kind.
	hotObject, hotKind = 30, 300
	wholeKind          = ""
)

// loops follows a kind's objects that are written too often to send every patch.
type loops struct {
	minute time.Time
	// writes counts by UID within this minute, and before within the last.
	writes, before map[string]int
	// owed holds the latest change of each object whose content has been left out.
	owed map[string]record.Change
}

func (l *loops) hot(c *record.Change, now time.Time) bool {
	if minute := now.Truncate(time.Minute); !minute.Equal(l.minute) {
		l.minute, l.writes, l.before = minute, map[string]int{}, l.writes
	}
	reaches := func(key string, limit int) bool {
		l.writes[key]++
		return max(l.writes[key], l.before[key]) >= limit
	}
	hot := reaches(c.UID, hotObject)
	return c.Class.Meaningless() && reaches(wholeKind, hotKind) || hot
}

// affords lets the budget go into debt, so that an object of any size gets its turn.
func (w *Watcher) affords(bytes int) bool {
	if w.budget.Tokens() <= 0 || w.journal.Fullness() >= tiers[heartbeats].shedFrom {
		return false
	}
	w.budget.ReserveN(time.Now(), min(bytes, w.budget.Burst()))
	return true
}

// limit takes the content out of a loop's write once the budget is spent. The write itself is always recorded.
func (k *kindWatcher) limit(c *record.Change) {
	_, owing := k.loops.owed[c.UID]
	dispensable := c.Op == record.OpUpdate && c.Previous != "" && !c.Touches("metadata.deletion")
	if dispensable && (k.loops.hot(c, time.Now()) && (owing || !k.affords(len(c.Keyframe)+len(c.Patch)))) {
		c.Keyframe, c.Patch = nil, nil
		k.tracker.Withhold(c.UID)
		k.loops.owed[c.UID] = *c
		k.notes[k.keyOf(owedKey, c.UID)] = note(c)
		k.config.Dropped(DropLoopContent)
	} else if owing {
		k.forgive(c.UID)
	}
}

func (k *kindWatcher) forgive(uid string) {
	delete(k.loops.owed, uid)
	k.notes[k.keyOf(owedKey, uid)] = nil
}

// repay sends the latest versions that lack their content again, whole, as far as the budget goes.
func (w *Watcher) repay() {
	w.mu.Lock()
	kinds := slices.Collect(maps.Values(w.kinds))
	w.mu.Unlock()
	for _, k := range kinds {
		k.tracking.Lock()
		for uid, change := range k.loops.owed {
			// JSON is about this many times the size that the tracker holds.
			const expansion = 3
			if !w.affords(expansion * k.tracker.HeldBytes(uid)) {
				break
			}
			var records record.Batch
			if body, err := k.tracker.Keyframe(uid); err == nil && k.tracker.HeldVersion(uid) == change.ResourceVersion {
				change.Keyframe = body
				records.Changes = []record.Change{change}
			}
			k.forgive(uid)
			k.flush(records)
		}
		k.tracking.Unlock()
	}
}
