package analyser

import (
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/detect/race"
	"github.com/fleetline/fleetline/queries/detect/stall"
	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/evidence/request"
	"github.com/fleetline/fleetline/queries/finding/conclusion"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// names is the detector of the objects under each name: their deletions and recreations, stalls and races.
type names struct{ compare Compare }

func (names) Topic() string { return "" }

func (names) Subjects(q *evidence.Reader, touches []store.Touch) ([]record.Key, error) {
	subjects, err := request.Subjects(q.Ctx, q.DB, about(touches, store.TouchRequests))
	for _, touch := range touches {
		if touch.Topic == store.TouchObject {
			subjects = append(subjects, touch.Key)
		}
	}
	return subjects, err
}

// Judge also judges every name that the subjects bear on, and stores the deletions and recreations.
func (n names) Judge(q *evidence.Reader, subjects []record.Key) (map[record.Key]*evidence.Verdict, error) {
	judge, world := stall.NewJudge(q), q.World.World
	judge.Gather(subjects...)
	deletions, recreations, verdicts := conclusion.Set{}, conclusion.Set{}, map[record.Key]*evidence.Verdict{}
	for _, name := range world.Subjects() {
		scope, v := conclusion.ScopeOf(name), &evidence.Verdict{Interests: evidence.Interests{}}
		verdicts[name] = v
		deletions.Open(scope)
		recreations.Open(scope)
		lives := world.Lives(name)
		for _, life := range lives {
			if life.Requested != nil && life.Gone == nil && slices.ContainsFunc(life.Sources, record.FromSnapshot) {
				// The same dump may be imported again with its true time.
				v.Interests[evidence.Target{Cluster: name.Cluster, Kind: evidence.NewSpan}] = record.MaxTime
			}
			if life.Reported {
				// Coverage may yet show that the Events are about something that was recorded, or was not there.
				v.Interests[evidence.Target{Cluster: name.Cluster, Kind: evidence.NewSpan}] = record.MaxTime
				if last := life.Mentions[len(life.Mentions)-1].Time; last.After(life.Coverage.Now()) {
					v.At(last)
				}
			}
			if life.Deletes() {
				verdict := judge.Explain(life)
				deletions.Add(scope, life.UID, verdict.Deletion)
				addDeletion(v, life, verdict)
			}
		}

		verdict := race.Explain(world, name)
		for _, r := range verdict.Recreations {
			recreations.Add(scope, r.Subject.UID, r)
		}
		v.Findings = append(v.Findings, verdict.Races...)
		v.Interests.Add(verdict.Interests)
		if !verdict.Unsettled.IsZero() {
			keepFresh(v, lives[len(lives)-1], verdict.Unsettled)
		}
	}
	replace(q, conclusion.Deletions, deletions)
	replace(q, conclusion.Recreations, recreations)
	q.Try(func() error { return refine(q, n.compare) })
	return verdicts, q.Err()
}

func addDeletion(v *evidence.Verdict, life *lifecycle.Life, verdict stall.Verdict) {
	if verdict.Finding != nil {
		v.Findings = append(v.Findings, *verdict.Finding)
	}
	v.Interests.Add(verdict.Interests)
	d, now := verdict.Deletion, life.Coverage.Now()
	switch {
	case life.Reported:
		return
	case d.End == nil:
		keepFresh(v, life, d.Start)
		if verdict.StallsIn > 0 && !life.KnownUntil.Before(now) {
			v.At(life.KnownUntil.Add(verdict.StallsIn))
		}
	case life.Gone.Precision == record.Interval && len(life.Coverage.Gaps(life.GroupKind(), life.KnownUntil, life.Gone.Latest)) > 0:
		// Late coverage can show that it lasted longer.
		v.Unsure(life.KnownUntil)
	case d.End.After(now) && d.DurationSeconds >= 1:
		// Its gaps are not known until coverage has passed its end.
		v.At(*d.End)
	}
	if len(d.Gaps) > 0 {
		v.Unsure(d.Gaps[len(d.Gaps)-1].Until)
	}
}

func keepFresh(v *evidence.Verdict, life *lifecycle.Life, start time.Time) {
	if life.Reported {
		return
	}
	now := life.Coverage.Now()
	if now.IsZero() {
		now = start
	}
	v.Refresh(start, now)
	if life.KnownUntil.Before(now) {
		v.Unsure(life.KnownUntil)
	}
}
