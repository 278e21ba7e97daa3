package files

import (
	"cmp"
	"time"

	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// ownTimes dates events that have no time of receipt. A write that moved one of the
// object's own times has that time. Any other lies between its neighbours that have.
type ownTimes struct {
	// closed is when the file was taken or last written.
	closed time.Time
	// now is the latest time that the stream has shown, and begun what it was as the opening list ended.
	now, begun time.Time
	live       bool
	previous   map[string]time.Time
	undated    []watchEvent
	size       int
}

func (c *ownTimes) add(event watchEvent, object tree.Map) ([]watchEvent, error) {
	if event.Type == bookmark {
		return nil, nil
	}
	own, created := track.OwnTime(object), tree.Time(object, "metadata", "creationTimestamp")
	before, known := c.previous[event.uid]
	if c.previous[event.uid] = own; event.Type == track.Deleted {
		delete(c.previous, event.uid)
	}
	// Writers' clocks differ, and their times are cut to the second.
	current := !own.IsZero() && !own.Before(c.now.Add(-2*time.Second))
	untouched := own.Equal(created) && !own.IsZero() && tree.Time(object, "metadata", "deletionTimestamp").IsZero()
	c.live = c.live || event.Type != track.Added
	event.at, event.notBefore = own, own
	switch {
	case event.Type == track.Added && untouched && (c.live && current || tree.Get[any](object, "metadata", "managedFields") != nil):
		event.stamped = true
	case event.Type == track.Added && !own.IsZero():
		event.Type, current = track.Listed, current && !c.live
	case event.Type == track.Modified && known && own.After(before) && current:
		event.stamped = true
	default:
		event.at, current = time.Time{}, false
	}

	var ready []watchEvent
	if current {
		ready = c.release(own.Add(time.Second), true)
	}
	c.now = record.Later(c.now, own)
	if c.live && c.begun.IsZero() {
		c.begun = c.now
	}
	if event.at.IsZero() {
		event.notBefore = c.now
	} else if len(c.undated) == 0 {
		return append(ready, event), nil
	}
	if c.undated, c.size = append(c.undated, event), c.size+len(event.Object); c.size > sortWindowBytes {
		return c.flush(), nil
	}
	return ready, nil
}

func (c *ownTimes) flush() []watchEvent {
	if c.now.IsZero() {
		c.now = c.closed
	}
	if record.CheckTime(c.now) != nil {
		c.now = time.Now().UTC().Truncate(time.Second)
	}
	return c.release(c.closed, false)
}

// release dates what waits by a time at which it had all happened. A sighting also says that
// its object was still there, so it gets that time only if the stream shows as much.
func (c *ownTimes) release(by time.Time, shown bool) (ready []watchEvent) {
	gone := map[string]bool{}
	for _, event := range c.undated {
		gone[event.uid] = gone[event.uid] || event.Type == track.Deleted
	}
	for _, event := range c.undated {
		if event.at.IsZero() {
			event.notBefore = cmp.Or(event.notBefore, c.now, by)
			event.at = event.notBefore
			if by.After(event.at) && record.CheckTime(by) == nil && (event.Type == track.Deleted || shown && !gone[event.uid]) {
				event.at = by
			}
			// Of several writes in one second, only the first moves a time.
			if shown && event.Type == track.Modified && by.Sub(event.notBefore) <= 2*time.Second {
				event.at, event.stamped = event.notBefore, true
			}
		}
		ready = append(ready, event)
	}
	c.undated, c.size = nil, 0
	return ready
}

func (c *ownTimes) span() (start, since, until time.Time) {
	return record.MaxTime, cmp.Or(c.begun, c.now), c.now
}
