package coverage

import (
	"context"
	_ "embed"
	"encoding/json"
	"time"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

var (
	//go:embed spans.sql
	spansSQL string
	//go:embed summaries.sql
	summariesSQL string
)

// Load reads the coverage of some clusters, or of all if none is named.
func Load(ctx context.Context, db *store.Store, clusters ...string) (Fleet, error) {
	all := len(clusters) == 0
	if all {
		clusters = []string{""}
	}
	spans := map[string][]record.Coverage{}
	for _, tuples := range store.Tuples(clusters, func(name string) []any { return []any{name} }) {
		query := store.Query{SQL: spansSQL, Params: store.Params{"all": all, "clusters": tuples}}
		err := db.Each(ctx, query, func(row store.Row) error {
			var (
				span               record.Coverage
				cluster, unwatched string
				listedAfter        *time.Time
			)
			err := row.Scan(&cluster, &span.Source, &span.Span, &span.Since, &span.Until, &listedAfter,
				&span.Excerpt, &span.ClockOffsetMillis, &span.ClusterUID, &span.Watched, &unwatched)
			if err == nil && unwatched != "" {
				err = json.Unmarshal([]byte(unwatched), &span.Unwatched)
			}
			span.ListedAfter = store.OrZero(listedAfter)
			spans[cluster] = append(spans[cluster], span)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	fleet := make(Fleet, len(spans))
	for name := range spans {
		fleet[name] = newCluster(corrected(spans[name]))
	}
	return fleet, nil
}

// Summary is a row of the clusters view.
type Summary struct {
	Cluster            string            `json:"cluster"`
	CoveredSince       time.Time         `json:"coveredSince"`
	CoveredUntil       time.Time         `json:"coveredUntil"`
	KindsWatched       uint64            `json:"kindsWatched"`
	KindsUnwatched     map[string]string `json:"kindsUnwatched"`
	ClockOffsetSeconds float64           `json:"clockOffsetSeconds"`
	ClusterUID         string            `json:"clusterUid"`
}

// Summaries lists the clusters by name.
func Summaries(ctx context.Context, db *store.Store) ([]Summary, error) {
	summaries, err := store.Select(ctx, db, summariesSQL, nil, func(s *Summary) []any {
		return []any{&s.Cluster, &s.CoveredSince, &s.CoveredUntil, &s.KindsWatched, &s.KindsUnwatched, &s.ClockOffsetSeconds, &s.ClusterUID}
	})
	return append([]Summary{}, summaries...), err
}
