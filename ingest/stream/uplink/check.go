package uplink

import (
	"time"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/ingest/stream/spool"
	"github.com/fleetline/fleetline/schema/record"
)

const (
	// A batch is kept this long after a receipt for it, by when the store's machine has written it out.
	syncTime = 2 * time.Minute
	// The store's start is worked out from its uptime, in whole seconds.
	startJitter = 3 * time.Second
	// A batch that is still missing after this many copies is one that the sink sets aside.
	mostCopies = 3
	// A batch that was with a sink when that was killed comes to another within this time.
	redeliveryTime = stream.AckWait + 15*time.Second
	// Starting over costs a whole baseline, and may not help, so the rest between two doubles up to this.
	longestRest = 6 * time.Hour
)

// checker decides what a receipt calls for.
type checker struct {
	epoch string
	// knownThrough is one more than the newest batch that the spool had at the start, until the first question.
	knownThrough uint64

	// aging is a receipt's Through, and when it came.
	aging      uint64
	agingSince time.Time

	// missing is the first batch that the last receipt lacked, or 0.
	missing      uint64
	missingSince time.Time
	lastCopy     time.Time
	copies       int
	// copiedBefore is the first batch to be sent after the last copy.
	copiedBefore uint64

	startedOver time.Time
	rest        time.Duration
}

// order is what to do about a receipt.
type order struct {
	calm bool
	// keep is the receipt to compare the next with, and dropThrough the last batch that is no longer needed.
	keep        record.Receipt
	dropThrough uint64

	resendFirst, resendLast uint64
	resendBecause           string
	startOver               string
}

func (a *checker) begin(at spool.Position) {
	next := checker{epoch: at.Epoch, startedOver: a.startedOver, rest: a.rest}
	if a.epoch == "" {
		next.knownThrough = at.Newest + 1
	}
	*a = next
}

func (a *checker) judge(at spool.Position, r record.Receipt, now time.Time, heartbeat time.Duration) order {
	o, known := order{keep: at.Receipt}, a.knownThrough
	a.knownThrough = 0
	switch before := at.Receipt.StoreStarted; {
	case r.Highest > at.Newest, known > 0 && r.Highest >= known:
		return a.startOver(o, "the store has batches that this spool never made, as when it is a copy or was restored", now, heartbeat)

	case !before.IsZero() && r.StoreStarted.Sub(before).Abs() > startJitter:
		// Tables are synced in no order, so its receipts may have outlived the records.
		o.keep.StoreStarted, a.agingSince = r.StoreStarted, time.Time{}
		o.resendFirst, o.resendLast, o.resendBecause = at.Oldest, at.Newest, "the store has restarted"

	case r.Resumes == 0 && r.Through >= at.Receipt.Through:
		o.calm, o.keep, a.missing = true, r, 0
		if !a.agingSince.IsZero() && now.Sub(a.agingSince) >= syncTime {
			o.dropThrough, a.agingSince = a.aging, time.Time{}
		}
		if a.agingSince.IsZero() {
			a.aging, a.agingSince = r.Through, now
		}

	case a.missing != r.Through+1:
		// Sinks work side by side, so it may only be late.
		a.missing, a.missingSince, a.lastCopy, a.copies, a.copiedBefore, a.agingSince = r.Through+1, now, now, 0, 0, time.Time{}

	case now.Sub(a.lastCopy) < heartbeat, r.Highest < a.copiedBefore:

	case (a.missing < at.Oldest || a.copies == mostCopies) && r.Through >= at.Receipt.Through && now.Sub(a.missingSince) < redeliveryTime:

	case a.missing < at.Oldest:
		return a.startOver(o, "the store lacks batches that the spool no longer has", now, heartbeat)

	case a.copies == mostCopies:
		return a.startOver(o, "the sink does not store a batch, and the view quarantine may say why", now, heartbeat)

	default:
		a.copies, a.copiedBefore, a.lastCopy = a.copies+1, at.Newest+1, now
		o.resendFirst, o.resendLast, o.resendBecause = a.missing, at.Newest, "the store lacks some"
		if r.Resumes > 0 {
			o.resendLast = r.Resumes - 1
		}
	}
	return o
}

func (a *checker) startOver(o order, reason string, now time.Time, heartbeat time.Duration) order {
	rested := now.Sub(a.startedOver)
	if rested < a.rest {
		return o
	}
	if a.rest = min(max(2*a.rest, heartbeat), longestRest); rested > 4*a.rest {
		a.rest = heartbeat
	}
	a.startedOver, o.startOver = now, reason
	return o
}
