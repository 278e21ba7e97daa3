package files

import (
	"time"

	"github.com/fleetline/fleetline/ingest/object/track"
)

// Two watches that overlap both add each object, within about this time.
const overlapTime = time.Minute

// watchRun is the watch of one kind, from one list to the next. A new list means that the watch had ended,
// at a time that the stream does not show, so each run is a source of its own with its own coverage.
type watchRun struct {
	*track.Tracker
	source string
	// since is the end of its list, and zero for a kind's first run. until is its last event that cannot be part of the next list.
	since, until time.Time
	// seen says when each object was first seen, and seenBefore says so of the run before.
	seen, seenBefore map[string]time.Time
}

func (e *watchEvent) lists() bool { return e.Type == track.Added || e.Type == track.Listed }

// endedBy reports whether an event adds an object that the run has long had.
func (r *watchRun) endedBy(e watchEvent) bool {
	first, known := r.seen[e.uid]
	return known && e.lists() && e.at.Sub(first) > overlapTime
}

func (r *watchRun) note(e watchEvent) {
	if _, known := r.seen[e.uid]; e.Type == track.Deleted {
		delete(r.seen, e.uid)
	} else if !known {
		r.seen[e.uid] = e.at
	}
	if _, relisted := r.seenBefore[e.uid]; relisted && e.lists() && e.at.After(r.since) {
		r.since = e.at
	}
	if !e.lists() && e.at.After(r.until) {
		r.until = e.at
	}
}
