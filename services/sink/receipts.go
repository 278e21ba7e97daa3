package sink

import (
	"context"
	"time"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

const (
	// One query serves all the shippers that ask within this time.
	receiptsFresh   = 200 * time.Millisecond
	receiptsTimeout = 2 * time.Second
)

// receipts is not safe for concurrent use, which a subscription's callback does not need.
type receipts struct {
	db      *store.Store
	all     map[store.Epoch]record.Receipt
	failure error
	stale   time.Time
}

func (r *receipts) look(cluster, epoch string) (record.Receipt, error) {
	if began := time.Now(); began.After(r.stale) {
		ctx, cancel := context.WithTimeout(context.Background(), receiptsTimeout)
		defer cancel()
		r.all, r.failure = r.db.Receipts(ctx)
		// However slow the query gets, it takes only a small share of the store's time.
		r.stale = time.Now().Add(min(max(receiptsFresh, 10*time.Since(began)), receiptsTimeout))
	}
	receipt, known := r.all[store.Epoch{Cluster: cluster, ID: epoch}]
	if !known {
		receipt = r.all[store.Epoch{}]
	}
	return receipt, r.failure
}
