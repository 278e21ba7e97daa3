package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

// withoutUndone notes the restores of the cluster, and drops the sightings of versions that those took back.
// By their numbers they would follow the restored version, and a deletion among them would never end.
func (l *Life) withoutUndone(sightings []record.Change) []record.Change {
	for _, c := range sightings {
		if c.Restored() {
			l.restored = append(l.restored, c)
		}
	}
	slices.SortFunc(l.restored, func(a, b record.Change) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Source, b.Source)) })
	for _, restored := range l.restored {
		l.Restores.Add(restored.Source, restored.Time)
		sightings = slices.DeleteFunc(sightings, func(c record.Change) bool {
			order, _ := record.CompareResourceVersions(c.ResourceVersion, restored.ResourceVersion)
			return l.Restores.Before(&c) < len(l.Restores.Times) && (order > 0 || c.Deleted())
		})
	}
	return sightings
}

// withoutUndoneLives drops the objects that took a name from one which a restore then brought back. The lives are in order.
func withoutUndoneLives(lives []*Life) (kept []*Life) {
	var restored time.Time
	for _, life := range lives {
		if life.lastSeen.Before(restored) {
			continue
		}
		if kept = append(kept, life); len(life.restored) > 0 {
			restored = life.restored[len(life.restored)-1].Time
		}
	}
	return kept
}

// RestoredBy returns the object as the last restore up to an instant left it, or nil.
func (l *Life) RestoredBy(at time.Time) *record.Change {
	for i, c := range slices.Backward(l.restored) {
		if !c.Time.After(at) {
			return &l.restored[i]
		}
	}
	return nil
}

// InOrder sorts some of the object's changes as they happened, with its state after each restore, and each version once.
func (l *Life) InOrder(changes []record.Change) []record.Change {
	changes = append(changes, l.restored...)
	if record.SortVersions(changes); len(l.restored) == 0 {
		return changes
	}
	slices.SortStableFunc(changes, func(a, b record.Change) int { return cmp.Compare(l.Restores.Before(&a), l.Restores.Before(&b)) })
	return slices.CompactFunc(changes, func(a, b record.Change) bool { return l.SameVersion(&a, &b) })
}

// SameVersion reports whether both are sightings of one version, with no restore between them.
func (l *Life) SameVersion(a, b *record.Change) bool {
	return a.SameVersion(b) && l.Restores.Before(a) == l.Restores.Before(b)
}
