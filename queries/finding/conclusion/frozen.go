package conclusion

import (
	"context"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/store"
)

// MinRetention is the least time for which records are kept.
const MinRetention = 24 * time.Hour

// revision is a change to what is stored under an address. Without a doc it withdraws that.
type revision struct {
	address
	digest string
	doc    []byte
}

func (t Table) dated() bool {
	return slices.Contains([]Table{Deletions, Recreations, Findings, HotMinutes}, t)
}

// decisive is the time whose records a conclusion would have to be worked out from again. It is zero for one that is still open.
func (t Table) decisive(before stored, doc []byte) time.Time {
	instant := t == Recreations || t == HotMinutes
	switch {
	case !t.dated():
		return time.Time{}
	case before.live() && (instant || before.ended):
		return before.start
	case before.live():
		return time.Time{}
	case instant:
		return gjson.GetBytes(doc, "start").Time()
	}
	return gjson.GetBytes(doc, "end").Time()
}

// withoutFrozen leaves out the revisions that would rest on expired records: such a conclusion stays as it was, or unmade.
func withoutFrozen(ctx context.Context, db *store.Store, table Table, before map[address]stored, revisions []revision) ([]revision, error) {
	times, youngest := map[address]time.Time{}, time.Now().Add(-MinRetention)
	var clusters []string
	for _, r := range revisions {
		if at := table.decisive(before[r.address], r.doc); !at.IsZero() && at.Before(youngest) {
			times[r.address], clusters = at, append(clusters, r.Cluster)
		}
	}
	expired, err := coverage.Expired(ctx, db, clusters...)
	if len(expired) == 0 {
		return revisions, err
	}
	// An import into an expired week may add conclusions, but has too little to overturn any.
	emptied, err := coverage.Emptied(ctx, db, clusters...)
	return slices.DeleteFunc(revisions, func(r revision) bool {
		at := times[r.address]
		return emptied.Holds(r.Cluster, at) || before[r.address].live() && expired.Holds(r.Cluster, at)
	}), err
}
