package snapshot

import (
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

// How far a file's time may be past the newest time in it, and still be believed. Beyond that it was copied.
const (
	withHeartbeats = 10 * time.Minute
	withEvents     = 4 * time.Hour
	withNeither    = 30 * 24 * time.Hour
)

// Clocks may disagree by this much.
const skew = time.Minute

// Clock gathers what is known of when a snapshot was taken.
type Clock struct {
	// Given is the user's word, Stated the input's own, and Modified the oldest of its files' times.
	Given, Stated, Modified time.Time

	newest    time.Time
	believing time.Duration
}

func (c *Clock) note(kind string, latest time.Time) {
	c.newest = record.Later(c.newest, latest)
	switch {
	case kind == "Lease" || kind == "Node":
		c.believing = withHeartbeats
	case kind == "Event" && c.believing != withHeartbeats:
		c.believing = withEvents
	case c.believing == 0:
		c.believing = withNeither
	}
}

// NoteFile takes in a file's time. Some packers write none.
func (c *Clock) NoteFile(modified time.Time) {
	// The first day of a zip's calendar.
	if modified.Year() > 1980 && record.CheckTime(modified) == nil && (c.Modified.IsZero() || modified.Before(c.Modified)) {
		c.Modified = modified.UTC().Truncate(time.Second)
	}
}

// Taken returns the best time known, which is zero if there is none. A time that is too late
// makes stalls of deletions that were in good time, so in doubt it is the earliest possible.
func (c *Clock) Taken() (time.Time, record.Dating) {
	possible := func(t time.Time) bool { return !t.IsZero() && !t.Before(c.newest.Add(-skew)) }
	switch {
	case possible(c.Given):
		return c.Given, record.DatedByUser
	// A long gather holds things that are newer than its start.
	case !c.Stated.IsZero():
		return c.Stated, record.DatedByInput
	case c.Given.IsZero() && possible(c.Modified) && (c.newest.IsZero() || c.Modified.Sub(c.newest) <= c.believing):
		return c.Modified, record.DatedByFile
	case c.believing == withNeither && c.Given.IsZero():
		return c.newest, record.Undated
	}
	return c.newest, record.DatedByContent
}

// Span is the coverage of one instant, which proves no absence.
func Span(source string, at time.Time, dating record.Dating) record.Coverage {
	return record.Coverage{Source: source, Span: string(dating) + "@" + at.Format(time.RFC3339Nano), Since: at, Until: at, Excerpt: true}
}
