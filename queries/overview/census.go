package overview

import (
	"context"
	_ "embed"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

//go:embed census.sql
var censusSQL string

// Census is the fleet in a few numbers, however many clusters and objects it has.
type Census struct {
	// Open has every type and cause that was ever found, so that a count can fall to 0.
	Open []OpenCount
	// Clusters counts the clusters in each state.
	Clusters map[string]int
	// Lag is how far behind the slowest cluster is of those whose records are arriving.
	Lag time.Duration
	// Warnings counts the clusters that have had each problem in the last hour.
	Warnings map[string]int
}

// OpenCount is the number of open findings of one type and cause.
type OpenCount struct {
	Type, Cause string
	Count       uint64
}

// TakeCensus judges the shippers' health as of now.
func TakeCensus(ctx context.Context, db *store.Store, now time.Time) (Census, error) {
	fleet, err := readFleet(ctx, db, now)
	if err != nil {
		return Census{}, err
	}
	census := Census{Clusters: map[string]int{Current: 0, Lagging: 0, Silent: 0, Imported: 0}}
	for _, c := range fleet {
		if census.Clusters[c.State]++; c.State == Current || c.State == Lagging {
			census.Lag = max(census.Lag, c.behind(now))
		}
	}
	warnings, err := coverage.Warnings(ctx, db, "", coverage.Interval{Since: record.MinTime, Until: record.MaxTime})
	if err != nil {
		return Census{}, err
	}
	census.Warnings = map[string]int{}
	for _, problem := range coverage.Problems {
		census.Warnings[problem] = 0
	}
	for _, w := range warnings {
		// A clock that is behind dates its own warning.
		if c := fleet[w.Cluster]; now.Sub(w.Until) < time.Hour || c != nil && c.State == Current && c.CoveredUntil.Sub(w.Until) < time.Hour {
			census.Warnings[w.Problem]++
		}
	}
	census.Open, err = store.Select(ctx, db, censusSQL, nil, func(o *OpenCount) []any { return []any{&o.Type, &o.Cause, &o.Count} })
	return census, err
}
