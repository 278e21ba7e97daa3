package lifecycle

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// date notes how a snapshot that has the last word on the object is dated.
func (l *Life) date() {
	if slices.ContainsFunc(l.Sources, record.FromSnapshot) {
		l.Dating = l.Coverage.Dating(l.Sources)
	}
	// Both times are cut to the second, and a deletion of no length would have no phase to name what holds it.
	if l.Dating != "" && l.Requested != nil {
		l.KnownUntil = record.Later(l.KnownUntil, l.Requested.Latest.Add(time.Second))
	}
}

// HeldForUnknownTime reports whether a dump without a time shows a Namespace whose controller has tried to empty it, and failed.
// Any other object may have been dumped just after it was deleted.
func (l *Life) HeldForUnknownTime() bool {
	return l.Dating == record.Undated && l.Gone == nil && len(l.Complaints) > 0
}

// DatingDoubt is for what rests on the time of a dump, where that was assumed.
func (l *Life) DatingDoubt() []string {
	assumed := map[record.Dating]string{
		record.DatedByFile:    "its file's time, %s, which is too late if the file was copied",
		record.DatedByContent: "the newest time in it, %s, though it may have been later",
		record.Undated:        "the newest time in it, %s, though it may have been much later",
	}[l.Dating]
	if assumed == "" || l.Gone != nil {
		return nil
	}
	taken := record.Later(l.lastSeen, l.Coverage.VouchedUntil(l.Sources, l.GroupKind(), record.MaxTime))
	return []string{
		"When the dump was taken. This goes by " + fmt.Sprintf(assumed, wording.Time(taken)) + ". Import it with --at to settle that.",
	}
}

// dropUnidentified removes the copies of an object that have lost its UID, which would pass for other objects under its name.
func dropUnidentified(sightings map[string][]record.Change) {
	for uid, copies := range sightings {
		if !strings.HasPrefix(uid, record.DerivedUID) {
			continue
		}
		for other, changes := range sightings {
			created := copies[0].Created
			if !changes[0].Created.IsZero() && created.IsZero() ||
				!strings.HasPrefix(other, record.DerivedUID) && created.Equal(changes[0].Created) {
				delete(sightings, uid)
			}
		}
	}
}
