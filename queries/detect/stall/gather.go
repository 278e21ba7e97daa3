package stall

import (
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/schema/record"
)

// What is created for an object this long after it went is still tied to it.
const aftermath = time.Minute

// Gather reads some names with all that their deletions involve, on any cluster.
func (j *Judge) Gather(names ...record.Key) {
	for len(names) > 0 {
		var added []record.Key
		j.Try(func() (err error) {
			added, err = j.World.AddSubjects(j.Ctx, names)
			return err
		})
		var lives []*lifecycle.Life
		var leads []evidence.Lead
		for _, name := range added {
			for _, life := range j.World.Lives(name) {
				if life.Deletes() && !life.WentAtOnce() {
					lives, leads = append(lives, life), append(leads, j.leadsOf(life)...)
				}
			}
		}
		j.Prefetch(leads)
		names = append(j.tiedTo(added), j.gatherSiblings(lives)...)
		for _, lead := range leads {
			names = append(names, j.tie(lead)...)
		}
	}
}

// tiedTo returns the names whose deletions were tied to these when they were last judged. Relations only lead one way.
func (j *Judge) tiedTo(names []record.Key) []record.Key {
	arrivals := evidence.Arrivals{}
	for _, name := range names {
		arrivals.Add(evidence.TargetOf(name), time.Time{})
	}
	return j.Waiting(arrivals, "")[""]
}

// leadsOf returns the relations that bear on a deletion. Most are over too soon to have waited for anything, and cost no lookup.
func (j *Judge) leadsOf(l *lifecycle.Life) (leads []evidence.Lead) {
	if l.Terminating().Duration() < briefest {
		return nil
	}
	var awaited []string
	for _, version := range l.Versions {
		for _, finalizer := range version.Finalizers {
			awaited = append(awaited, j.Catalogue.Finalizer(finalizer, l.GroupKind()).WaitsFor...)
		}
	}
	for _, relation := range j.Catalogue.RelationsFrom(l.GroupKind()) {
		if relation.Owns || slices.Contains(awaited, relation.Name) {
			leads = append(leads, evidence.Lead{Relation: relation, From: l, At: l.Requested.Latest})
		}
	}
	return leads
}

// tie follows a lead, and returns the names at its end.
func (j *Judge) tie(lead evidence.Lead) (names []record.Key) {
	q, span := j.readerOf(lead.From), spanOf(lead.From)
	var ties []lifecycle.Tie
	for _, other := range q.Follow(lead.Relation, lead.From, lead.At) {
		if other.Born.Earliest.After(span.Until) || other.Gone != nil && other.Gone.Latest.Before(span.Since) {
			continue
		}
		ties, names = append(ties, lifecycle.Tie{From: lead.From, To: other, Relation: lead.Name, Owns: lead.Owns}), append(names,
			other.Key)
		q.Note(evidence.Target{Cluster: other.Cluster, Kind: other.GroupKind(), Namespace: other.Namespace, Name: other.Name})
	}
	j.World.AddTies(ties)
	return names
}

// spanOf is the time in which other records can bear on a deletion.
func spanOf(l *lifecycle.Life) coverage.Interval {
	span := coverage.Interval{Since: l.Requested.Earliest, Until: l.KnownUntil}
	if l.Gone != nil {
		span.Until = l.Gone.Latest.Add(aftermath)
	} else if l.Reported {
		span.Until = span.Until.Add(aftermath)
	}
	return span
}

// readerOf notes what is looked at for one deletion.
func (j *Judge) readerOf(l *lifecycle.Life) *evidence.Reader {
	if j.readers[l] == nil {
		j.readers[l] = j.Fork()
	}
	return j.readers[l]
}

// Closure adds to some names all that they are judged by, and all that those are judged by in turn.
func (j *Judge) Closure(names []record.Key) ([]record.Key, error) {
	for len(names) > 0 && j.Err() == nil {
		j.Gather(names...)
		names = j.World.Bystanders()
		for _, q := range j.readers {
			names = append(names, q.Grounds...)
		}
		for _, name := range j.World.Subjects() {
			for _, life := range j.World.Lives(name) {
				if life.Deletes() && j.stalled(j.timeline(life)) {
					names = append(names, j.Tell(life).Related...)
				}
			}
		}
		names = slices.DeleteFunc(append(names, j.background...), j.World.IsSubject)
		// What was worked out may have lacked what the next round gathers.
		j.forget()
	}
	return j.World.Subjects(), j.Err()
}
