package stall

import (
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/schema/record"
)

// Judge explains the deletions that it has gathered. A stall is one that takes StallAfter beyond any grace period.
type Judge struct {
	*evidence.Reader
	readers  map[*lifecycle.Life]*evidence.Reader
	silences map[string][]finding.Finding
	signs    map[search][]sign
	// background holds objects that stalls rest on, and that are no part of them.
	background []record.Key
	batches    map[*timeline][]*timeline
	examined   map[*timeline]*examination
	siblings   map[brood][]*lifecycle.Life
	timelines  map[*lifecycle.Life]*timeline
	dependents map[*timeline]map[*lifecycle.Life]bool
}

// NewJudge returns a judge that has gathered nothing yet.
func NewJudge(q *evidence.Reader) *Judge {
	j := &Judge{
		Reader: q, readers: map[*lifecycle.Life]*evidence.Reader{}, siblings: map[brood][]*lifecycle.Life{},
		silences: map[string][]finding.Finding{},
	}
	j.signs = map[search][]sign{}
	j.forget()
	return j
}

func (j *Judge) forget() {
	j.timelines, j.dependents = map[*lifecycle.Life]*timeline{}, map[*timeline]map[*lifecycle.Life]bool{}
	j.examined, j.batches = map[*timeline]*examination{}, map[*timeline][]*timeline{}
}

// Verdict is all that follows from one deletion.
type Verdict struct {
	Deletion Deletion
	// Finding is nil unless it is a stall, and no part of a larger one.
	Finding *finding.Finding
	// StallsIn is the least time in which an open deletion can become a stall, or 0 if it is one.
	StallsIn  time.Duration
	Interests evidence.Interests
}

// Explain takes a life that has been asked to go.
func (j *Judge) Explain(l *lifecycle.Life) Verdict {
	t := j.timeline(l)
	verdict := Verdict{Deletion: t.deletion(), StallsIn: max(0, j.StallAfter-t.overdue())}
	if j.stalled(t) {
		top := j.incident(t)
		batch := j.batchOf(top)
		verdict.Deletion.Stalled, verdict.Deletion.FindingID = true, stallID(batch[0])
		if batch[0] == t {
			verdict.Finding = new(j.stall(t, batch[1:]))
		}
	}
	verdict.Deletion.Forced = j.forcingIn(chainOf(t)) != nil
	if q := j.readers[l]; q != nil {
		verdict.Interests = q.Interests(spanOf(l))
	}
	return verdict
}

// Tell gives all that a finding would say of a deletion, whether or not it is one.
func (j *Judge) Tell(l *lifecycle.Life) finding.Finding { return j.stall(j.timeline(l), nil) }

func stallID(t *timeline) string { return finding.ID(finding.Stall, t.Cluster, t.UID) }

func (j *Judge) timeline(l *lifecycle.Life) *timeline {
	if j.timelines[l] == nil {
		j.timelines[l] = newTimeline(j.World.World, l, nil)
	}
	return j.timelines[l]
}

func (j *Judge) stalled(t *timeline) bool {
	return t.overdue() > j.StallAfter || t.HeldForUnknownTime()
}

// mayStall is what can be told without a timeline.
func (j *Judge) mayStall(l *lifecycle.Life) bool {
	return l.Terminating().Duration() > j.StallAfter || l.HeldForUnknownTime()
}

// incident climbs from a stall to the largest one that it is part of.
func (j *Judge) incident(t *timeline) *timeline {
	for climbed := []*timeline{t}; ; {
		parent := j.stalledParent(climbed[len(climbed)-1])
		if parent == nil {
			return climbed[len(climbed)-1]
		}
		if at := slices.Index(climbed, parent); at >= 0 {
			// Of objects that own each other, the first to be deleted stands for all.
			return slices.MinFunc(climbed[at:], func(a, b *timeline) int {
				if order := a.whole.Since.Compare(b.whole.Since); order != 0 {
					return order
				}
				return a.Compare(b.Key)
			})
		}
		climbed = append(climbed, parent)
	}
}

// stalledParent finds a stall that waits for t. What had stalled before, or outlives it, is an incident of its own,
// unless it is the reason on a managed cluster why the hub gave up.
func (j *Judge) stalledParent(t *timeline) *timeline {
	stalledAt := t.whole.Until.Add(j.StallAfter - t.overdue())
	for _, life := range j.World.Parents(t.Life) {
		if life.Requested == nil || !j.mayStall(life) || stalledAt.Before(life.Requested.Earliest) {
			continue
		}
		if life.Gone != nil && (t.Gone == nil || t.KnownUntil.Sub(life.Gone.Latest) > lifecycle.Slack) && t.Cluster == life.Cluster {
			continue
		}
		if parent := j.timeline(life); j.stalled(parent) && j.waitsFor(parent, t.Life) {
			return parent
		}
	}
	return nil
}

func (j *Judge) waitsFor(t *timeline, dependent *lifecycle.Life) bool {
	if j.dependents[t] == nil {
		j.dependents[t] = map[*lifecycle.Life]bool{}
		for _, w := range t.waits {
			j.dependents[t][w.dependent] = true
		}
	}
	return j.dependents[t][dependent]
}
