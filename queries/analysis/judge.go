package analysis

import (
	"context"
	"time"

	"github.com/fleetline/fleetline/queries/conclusion"
	"github.com/fleetline/fleetline/queries/deletion"
	"github.com/fleetline/fleetline/queries/hotloop"
	"github.com/fleetline/fleetline/queries/lifecycle"
	"github.com/fleetline/fleetline/queries/recreation"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// judgeNames replaces the deletions, recreations, stalls and races that the touched names bear on.
func judgeNames(ctx context.Context, db *store.Store, touched []record.Key, stallAfter time.Duration) error {
	world, err := lifecycle.Load(ctx, db, touched)
	if err != nil {
		return err
	}
	deletions, recreations, findings, revisits := conclusion.Set{}, conclusion.Set{}, conclusion.Set{}, conclusion.Set{}
	judge := deletion.NewJudge(world, stallAfter)
	for _, name := range world.Subjects {
		scope, again := conclusion.ScopeOf(name), newRevisit(name)
		for _, set := range []conclusion.Set{deletions, recreations, findings} {
			set.Open(scope)
		}
		lives := world.Lives(name)
		for _, life := range lives {
			if life.Requested == nil {
				continue
			}
			verdict := judge.Explain(life)
			deletions.Add(scope, life.UID, verdict.Deletion)
			if verdict.Finding != nil {
				findings.Add(scope, verdict.Finding.ID, verdict.Finding)
			}
			again.forDeletion(life, verdict)
		}

		verdict := recreation.Explain(world, name)
		for _, r := range verdict.Recreations {
			recreations.Add(scope, r.Subject.UID, r)
		}
		for _, race := range verdict.Races {
			findings.Add(scope, race.ID, race)
		}
		if !verdict.Unsettled.IsZero() {
			again.forOpen(lives[len(lives)-1], verdict.Unsettled)
		}
		again.addTo(revisits, scope)
	}
	return replace(ctx, db, []replacement{
		{conclusion.Deletions, deletions}, {conclusion.Recreations, recreations}, {conclusion.Findings, findings}, {conclusion.Revisits, revisits},
	})
}

func (r *revisit) forDeletion(life *lifecycle.Life, verdict deletion.Verdict) {
	d, now := verdict.Deletion, life.Coverage.Now()
	switch {
	case d.End == nil:
		r.forOpen(life, d.Start)
		if verdict.StallsIn > 0 && !life.KnownUntil.Before(now) {
			r.at(life.KnownUntil.Add(verdict.StallsIn))
		}
	case d.GoneBy != nil:
		// Late coverage can show that it lasted longer.
		r.unsureUntil(life.KnownUntil)
	case d.End.After(now) && d.DurationSeconds >= 1:
		// Its gaps are not known until coverage has passed its end.
		r.at(*d.End)
	}
	if len(d.Gaps) > 0 {
		r.unsureUntil(d.Gaps[len(d.Gaps)-1].Until)
	}
}

func (r *revisit) forOpen(life *lifecycle.Life, start time.Time) {
	now := life.Coverage.Now()
	if now.IsZero() {
		now = start
	}
	r.refresh(start, now)
	if life.KnownUntil.Before(now) {
		r.unsureUntil(life.KnownUntil)
	}
}

// judgeLoops replaces the hot loops of some kinds.
func judgeLoops(ctx context.Context, db *store.Store, kinds []record.Key) error {
	loops, err := hotloop.Findings(ctx, db, kinds)
	if err != nil {
		return err
	}
	findings, revisits := conclusion.Set{}, conclusion.Set{}
	for _, kind := range kinds {
		scope, again := conclusion.ScopeOf(kind), newRevisit(kind)
		findings.Open(scope)
		for _, loop := range loops[kind] {
			findings.Add(scope, loop.ID, loop.Finding)
			if loop.End == nil {
				again.at(loop.EndsNotBefore)
			}
			again.unsureUntil(loop.UnsureUntil)
		}
		again.addTo(revisits, scope)
	}
	return replace(ctx, db, []replacement{{conclusion.Findings, findings}, {conclusion.Revisits, revisits}})
}

type replacement struct {
	table conclusion.Table
	set   conclusion.Set
}

func replace(ctx context.Context, db *store.Store, replacements []replacement) error {
	for _, r := range replacements {
		if err := conclusion.Replace(ctx, db, r.table, r.set, conclusion.Keys{}); err != nil {
			return err
		}
	}
	return nil
}
