package why

import (
	"context"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/lifecycle"
	"github.com/fleetline/fleetline/queries/phrase"
	"github.com/fleetline/fleetline/schema/store"
)

// doubtsOf says what was amiss with the recording of the cluster while the object existed, and what has expired of it.
func doubtsOf(ctx context.Context, db *store.Store, life *lifecycle.Life) (doubts []string, err error) {
	warnings, err := coverage.Warnings(ctx, db, life.Cluster, life.Existence())
	if err != nil {
		return nil, err
	}
	for _, w := range warnings {
		doubts = append(doubts, "Cluster "+w.Cluster+", at "+phrase.Time(w.Since)+": "+w.Message)
	}
	expiry, err := coverage.Expired(ctx, db, life.Cluster)
	if weeks := expiry[life.Cluster]; len(weeks) > 0 && weeks[len(weeks)-1].Until.After(life.Born.Earliest) {
		doubts = append(doubts, "Changes and Events before "+phrase.Time(weeks[len(weeks)-1].Until)+" have expired. What was concluded from them stays as it was.")
	}
	return doubts, err
}
