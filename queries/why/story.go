// Package why tells one object's story, from the conclusions that every other reader sees.
package why

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/analysis"
	"github.com/fleetline/fleetline/queries/deletion"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/lifecycle"
	"github.com/fleetline/fleetline/queries/phrase"
	"github.com/fleetline/fleetline/queries/recreation"
	"github.com/fleetline/fleetline/queries/request"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

var (
	//go:embed events.sql
	eventsSQL string
	//go:embed activity.sql
	activitySQL string
)

// Story is about the latest object under a name.
type Story struct {
	Subject record.Key `json:"subject"`
	// Headline is a few words, and Verdict a few sentences.
	Headline string `json:"headline"`
	Verdict  string `json:"verdict"`
	// FindingID names the finding that the verdict is, or is part of.
	FindingID string `json:"findingId"`
	// KnownUntil is the last instant at which the object is known to have existed.
	KnownUntil time.Time `json:"knownUntil"`
	// Deletion is the latest under the name, which may be an earlier object's.
	Deletion *deletion.Deletion `json:"deletion"`
	// Stall says what holds that deletion or held it, even if it is no finding.
	Stall       *finding.Blockage       `json:"stall"`
	Recreations []recreation.Recreation `json:"recreations"`
	// Findings holds all that involve the name, the latest first.
	Findings []finding.Finding  `json:"findings"`
	Timeline []finding.Evidence `json:"timeline"`
	Events   []record.Event     `json:"events"`
	// Requests holds the latest creations, deletions and refused writes that an audit log has.
	Requests  []record.Request `json:"requests"`
	Unknowns  []string         `json:"unknowns"`
	NextSteps []string         `json:"nextSteps"`
}

// ErrNotYet means that the name had no object by the time asked for.
var ErrNotYet = errors.New("no object had that name yet")

// activity sums up an object's updates.
type activity struct {
	updates, meaningless uint64
	last                 time.Time
	actor                string
	paths                []string
}

// Explain tells of the last object that had a name by until, or of the last of all if until is zero.
func Explain(ctx context.Context, db *store.Store, name record.Key, until time.Time) (Story, error) {
	until = cmp.Or(until, record.MaxTime)
	q, err := analysis.Inquire(ctx, db)
	if err != nil {
		return Story{}, err
	}
	judge, world := deletion.NewJudge(q), q.World.World
	if judge.Gather(name); q.Err() != nil {
		return Story{}, q.Err()
	}
	all := world.Lives(name)
	lives := slices.DeleteFunc(slices.Clone(all), func(l *lifecycle.Life) bool { return l.Born.Earliest.After(until) })
	if len(all) == 0 {
		return tellUnrecorded(ctx, db, teller{Story: Story{Subject: name}, judge: judge, until: until})
	} else if len(lives) == 0 {
		return Story{}, fmt.Errorf("%w: %s was first created at %s", ErrNotYet, name, phrase.Time(all[0].Born.Latest))
	}
	t := teller{judge: judge, lives: lives, life: lives[len(lives)-1], until: until}
	t.Subject, t.KnownUntil = t.life.Key, t.life.KnownUntil
	if err := t.read(ctx, db); err != nil {
		return Story{}, err
	}
	if t.tell(); q.Err() != nil {
		return Story{}, q.Err()
	}
	for _, m := range t.life.Mentions {
		if !m.Time.After(until) && m.Request == nil {
			t.Timeline = append(slices.Clip(t.Timeline), finding.Evidence{Time: m.Time, Confidence: finding.Observed, Object: t.Subject, Text: cmp.Or(m.Reporter, "an Event") + " says: " + m.Message})
		}
	}
	doubts, err := doubtsOf(ctx, db, t.life)
	if err != nil {
		return Story{}, err
	}
	t.Unknowns = append(doubts, t.Unknowns...)
	tidy := finding.Finding{Evidence: t.Timeline, Unknowns: t.Unknowns, NextSteps: t.NextSteps}.Tidy()
	t.Timeline, t.Unknowns, t.NextSteps = tidy.Evidence, tidy.Unknowns, tidy.NextSteps
	return t.Story, nil
}

func (t *teller) read(ctx context.Context, db *store.Store) (err error) {
	const recentLives = 20
	uids := []string{}
	for _, life := range t.lives[max(0, len(t.lives)-recentLives):] {
		uids = append(uids, life.UID)
	}
	name, until := t.Subject, t.until
	if t.Findings, err = finding.Involving(ctx, db, name, uids, until); err != nil {
		return err
	}
	if t.Recreations, err = recreation.Under(ctx, db, name, until); err != nil {
		return err
	}
	deletions, err := deletion.Under(ctx, db, name, until)
	if err != nil {
		return err
	}
	if len(deletions) > 0 {
		own := slices.IndexFunc(deletions, func(d deletion.Deletion) bool { return d.Subject.UID == name.UID })
		t.Deletion = &deletions[max(own, 0)]
	}

	params := store.Params{
		"cluster": name.Cluster, "group": name.Group, "kind": name.Kind, "namespace": name.Namespace, "name": name.Name,
		"uid": name.UID, "until": until.UnixMicro(), "catalogue": t.judge.Catalogue.Version(),
	}
	events, err := store.Select(ctx, db, "SELECT "+store.EventColumns+" FROM (\n"+eventsSQL+") ORDER BY last_time DESC, uid", params,
		func(e *record.Event) []any { return store.EventFields(new(string), e) })
	if t.Events, t.Requests = append([]record.Event{}, events...), []record.Request{}; err == nil && t.judge.World.Audited {
		t.Requests, err = request.Notable(ctx, db, t.judge.World.AddressOf(name), until)
	}
	if err != nil {
		return err
	}
	return db.Each(ctx, store.Query{SQL: activitySQL, Params: params}, func(row store.Row) error {
		return row.Scan(&t.updates, &t.meaningless, &t.last, &t.actor, &t.paths)
	})
}
