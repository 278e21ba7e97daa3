package evidence

import (
	"cmp"
	"time"

	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// Detector is one analysis. A subject is any key without a UID, on the cluster that its findings belong to.
type Detector interface {
	// Topic keeps its subjects apart from those of other detectors. It is stored.
	Topic() string
	// Subjects returns what some touches bear on. It may first update tables of its own.
	Subjects(q *Reader, touches []store.Touch) ([]record.Key, error)
	// Judge gives the verdicts that replace those subjects' earlier ones. A subject that is left out has none.
	Judge(q *Reader, subjects []record.Key) (map[record.Key]*Verdict, error)
}

// Verdict holds a subject's findings, and says what should have it judged again.
type Verdict struct {
	Findings  []finding.Finding
	Interests Interests
	// Due is on the subject's cluster's clock: it falls due when coverage gets there.
	Due time.Time
	// UnsureUntil makes any of that cluster's coverage that begins before it count too.
	UnsureUntil time.Time
}

// At asks for the subject to be judged again by a time.
func (v *Verdict) At(due time.Time) { v.Due = record.Earlier(cmp.Or(v.Due, due), due) }

// Refresh keeps the duration of something that still lasts within 1% of the truth, or within a second to ten minutes.
// A fleet can have hundreds of stalls that are weeks old, and each look at one makes a dozen queries.
func (v *Verdict) Refresh(start, now time.Time) {
	v.At(now.Add(min(max(now.Sub(start)/100, time.Second), 10*time.Minute)))
}

// Unsure notes that a gap ends at a time.
func (v *Verdict) Unsure(until time.Time) { v.UnsureUntil = record.Later(v.UnsureUntil, until) }
