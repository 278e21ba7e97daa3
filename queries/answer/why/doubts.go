package why

import (
	"context"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/store"
)

// doubtsOf says what was amiss with the recording of the cluster while the object existed, and what has expired of it.
func doubtsOf(ctx context.Context, db *store.Store, cluster string, existence coverage.Interval) (doubts []string, err error) {
	warnings, err := coverage.Warnings(ctx, db, cluster, existence)
	if err != nil {
		return nil, err
	}
	for _, w := range warnings {
		doubts = append(doubts, "Cluster "+w.Cluster+", at "+wording.Time(w.Since)+": "+w.Message)
	}
	expiry, err := coverage.Expired(ctx, db, cluster)
	if weeks := expiry[cluster]; len(weeks) > 0 && weeks[len(weeks)-1].Until.After(existence.Since) {
		doubts = append(doubts, "Changes and Events before "+wording.Time(weeks[len(weeks)-1].Until)+
			" have expired. What was concluded from them stays as it was.")
	}
	return doubts, err
}
