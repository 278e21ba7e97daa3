package coverage

import (
	"context"
	"slices"
	"time"

	"github.com/fleetline/fleetline/schema/store"
)

const expiredSQL = `SELECT cluster, since, until FROM expired
WHERE tuple(cluster) IN {clusters:Array(Tuple(String))} AND ({refilled:Bool} OR NOT refilled)
ORDER BY cluster, since`

// Expiry holds by cluster, in order, the stretches whose changes, Events and requests are no longer stored.
// They still count as covered, since the conclusions about them are kept.
type Expiry map[string][]Interval

// Expired reads the expiry of some clusters.
func Expired(ctx context.Context, db *store.Store, clusters ...string) (Expiry, error) {
	return readExpiry(ctx, db, clusters, true)
}

// Emptied is Expired without the weeks that have taken records since.
func Emptied(ctx context.Context, db *store.Store, clusters ...string) (Expiry, error) {
	return readExpiry(ctx, db, clusters, false)
}

func readExpiry(ctx context.Context, db *store.Store, clusters []string, refilled bool) (Expiry, error) {
	expiry := Expiry{}
	for _, tuples := range store.Tuples(slices.Compact(slices.Sorted(slices.Values(clusters))), func(name string) []any {
		return []any{name}
	}) {
		err := db.Each(ctx, store.Query{SQL: expiredSQL, Params: store.Params{"clusters": tuples, "refilled": refilled}},
			func(row store.Row) error {
				var cluster string
				var week Interval
				err := row.Scan(&cluster, &week.Since, &week.Until)
				if weeks := expiry[cluster]; len(weeks) > 0 && weeks[len(weeks)-1].Until.Equal(week.Since) {
					weeks[len(weeks)-1].Until = week.Until
				} else {
					expiry[cluster] = append(weeks, week)
				}
				return err
			})
		if err != nil {
			return nil, err
		}
	}
	return expiry, nil
}

// Holds reports whether an instant of a cluster has expired.
func (e Expiry) Holds(cluster string, at time.Time) bool {
	return slices.ContainsFunc(e[cluster], func(i Interval) bool { return i.Holds(at) && at.Before(i.Until) })
}
