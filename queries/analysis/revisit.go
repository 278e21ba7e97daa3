package analysis

import (
	"context"
	_ "embed"
	"time"

	"github.com/fleetline/fleetline/queries/conclusion"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

var (
	//go:embed due.sql
	dueSQL string
	//go:embed vanished.sql
	vanishedSQL string
)

var never = record.MaxTime

// revisit asks for a subject to be judged again although no record of it arrives.
type revisit struct {
	Subject record.Ref `json:"subject"`
	// Due is on the cluster's clock: it falls due when coverage gets there.
	Due time.Time `json:"start"`
	// UnsureUntil makes any coverage that begins before it count too.
	UnsureUntil time.Time `json:"end,omitzero"`
}

func newRevisit(subject record.Key) *revisit { return &revisit{Subject: subject.Ref, Due: never} }

func (r *revisit) at(due time.Time) { r.Due = coverage.Earlier(r.Due, due) }

// refresh keeps the duration of something that still lasts within 1% of the truth, or within a second to a minute.
func (r *revisit) refresh(start, now time.Time) {
	r.at(now.Add(min(max(now.Sub(start)/100, time.Second), time.Minute)))
}

func (r *revisit) unsureUntil(t time.Time) { r.UnsureUntil = coverage.Later(r.UnsureUntil, t) }

func (r *revisit) addTo(set conclusion.Set, scope conclusion.Scope) {
	set.Open(scope)
	if r.Due.Before(never) || !r.UnsureUntil.IsZero() {
		set.Add(scope, "", r)
	}
}

// due returns the names and kinds that new coverage bears on.
func due(ctx context.Context, db *store.Store, news []store.Touch) ([]record.Key, error) {
	var subjects []record.Key
	var relisted []string
	fields := func(t store.Touch) []any {
		return []any{t.Cluster, t.Since.UnixMicro(), t.Until.UnixMicro(), t.Topic == store.TouchSpan}
	}
	for _, tuples := range store.Tuples(news, fields) {
		some, err := store.Select(ctx, db, dueSQL, store.Params{"news": tuples, "never": never.UnixMicro()}, store.KeyColumns)
		if err != nil {
			return nil, err
		}
		subjects = append(subjects, some...)
	}
	for _, touch := range news {
		if touch.Topic == store.TouchSpan {
			relisted = append(relisted, touch.Cluster)
		}
	}
	for _, clusters := range store.Tuples(relisted, func(cluster string) []any { return []any{cluster} }) {
		some, err := store.Select(ctx, db, vanishedSQL, store.Params{"clusters": clusters}, store.KeyColumns)
		if err != nil {
			return nil, err
		}
		subjects = append(subjects, some...)
	}
	return subjects, nil
}
