package hotloop

import (
	"context"
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/conclusion"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

//go:embed runs.sql
var runsSQL string

// run is one object's unbroken looping, under the pattern that most of its writes have.
type run struct {
	record.Key
	pattern
	first, last               time.Time
	firstVersion, lastVersion string
	writes                    uint64
	actors                    []string
}

// Loop is a finding, with what further coverage could change in it.
type Loop struct {
	finding.Finding
	// EndsNotBefore is the first instant at which an open loop can be called over.
	EndsNotBefore time.Time
	// UnsureUntil is the end of the last gap in or around it, if there is one.
	UnsureUntil time.Time
}

// Findings returns the loops of some kinds, by kind.
func Findings(ctx context.Context, db *store.Store, kinds []record.Key) (map[record.Key][]Loop, error) {
	runs := map[record.Key][]run{}
	clusters := map[string]bool{}
	for _, scopes := range store.Tuples(kinds, func(kind record.Key) []any { return conclusion.ScopeOf(kind).Fields() }) {
		var previous uint64
		query := store.Query{SQL: runsSQL, Params: store.Params{"scopes": scopes, "pause": int(Window.Seconds())}}
		err := db.Each(ctx, query, func(row store.Row) error {
			var (
				r      run
				number uint64
				text   string
			)
			if err := row.Scan(append(store.KeyColumns(&r.Key), &number, &text, &r.first, &r.last, &r.writes, &r.firstVersion, &r.lastVersion)...); err != nil {
				return err
			}
			err := json.Unmarshal([]byte(text), &r.pattern)
			r.actors = []string{r.Actor}
			kind := KindOf(r.Key)
			if last := len(runs[kind]) - 1; last >= 0 && runs[kind][last].Key == r.Key && number == previous {
				runs[kind][last].absorb(r)
			} else {
				runs[kind] = append(runs[kind], r)
			}
			previous, clusters[r.Cluster] = number, true
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(runs) == 0 {
		return nil, nil
	}
	fleet, err := coverage.Load(ctx, db, slices.Collect(maps.Keys(clusters))...)
	if err != nil {
		return nil, err
	}
	findings := map[record.Key][]Loop{}
	for kind := range runs {
		for _, e := range episodes(runs[kind], fleet[kind.Cluster]) {
			findings[kind] = append(findings[kind], e.loop())
		}
	}
	return findings, nil
}

func (r *run) absorb(other run) {
	if other.first.Before(r.first) {
		r.first, r.firstVersion = other.first, other.firstVersion
	}
	if other.last.After(r.last) {
		r.last, r.lastVersion = other.last, other.lastVersion
	}
	r.writes, r.actors = r.writes+other.writes, append(r.actors, other.actors...)
}
