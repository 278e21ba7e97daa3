package stall

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
)

// revoked returns the binding by which the agent renewed its lease, if that went during the deletion.
func (e *examination) revoked(cluster *timeline) *lifecycle.Life {
	for _, binding := range e.World.Tied(cluster.Life, "lease-permission") {
		if binding.Requested != nil && !binding.Requested.Earliest.After(cluster.whole.Until) {
			return binding
		}
	}
	return nil
}

// lease returns a deleting cluster's Lease with its last renewal, or nil if that was not recorded.
func (e *examination) lease(cluster *timeline) (*lifecycle.Life, time.Time) {
	for _, lease := range slices.Backward(e.Related(cluster.Life, cluster.whole.Since, "cluster-lease")) {
		if lease.Born.Earliest.Before(cluster.whole.Until) && lease.KnownUntil.After(cluster.whole.Since) {
			if renewed := e.Object(lease, cluster.whole.Until).Get("spec.renewTime").Time(); !renewed.IsZero() {
				return lease, renewed.UTC()
			}
		}
	}
	return nil, time.Time{}
}

// deadline says when a time-out will end an open deletion. The outlook is empty if it has none.
func (e *examination) deadline() (due *time.Time, outlook string) {
	for _, l := range e.chain {
		for _, h := range l.holds {
			switch {
			case h.Released:
			case h.entry.ForcedByLease:
				return e.leaseDeadline(l, h)
			case h.entry.ForcedAfter > 0 && h.held <= h.entry.ForcedAfter+promptly:
				due = new(l.whole.Since.Add(h.entry.ForcedAfter))
				return due, fmt.Sprintf("Force expected at %s: %s.", wording.Time(*due), h.givesUp())
			}
		}
	}
	return nil, ""
}

func (e *examination) leaseDeadline(l link, h hold) (*time.Time, string) {
	who := h.entry.Holder.Name
	forcer := e.identify(l, h)
	if forcer.state == finding.Gone {
		return nil, fmt.Sprintf("Nothing will force it, since %s is gone.", who)
	}
	period := cmp.Or(time.Duration(e.Object(l.Life, l.whole.Until).Get("spec.leaseDurationSeconds").Int())*time.Second, defaultLeasePeriod)
	lease, renewed := e.lease(l.timeline)
	if lease != nil {
		e.Grounds = append(e.Grounds, lease.Key)
	}
	switch due := renewed.Add(leasePeriods * period); {
	case lease == nil:
		return nil, fmt.Sprintf("It is forced %s after the cluster's lease was last renewed, which was not recorded.",
			wording.Duration(leasePeriods*period))
	case l.whole.Until.Sub(due) > promptly:
		return nil, fmt.Sprintf("The lease expired at %s, and %s has not forced it as it should.", wording.Time(due), who)
	case e.revoked(l.timeline) == nil && l.whole.Until.Sub(renewed) < 2*period:
		return nil, "No force is due while the agent goes on renewing its lease."
	default:
		return &due, fmt.Sprintf("Force expected at %s, when the lease that was last renewed at %s expires. That leaves behind %s.",
			wording.Time(due), wording.Time(renewed), cmp.Or(h.entry.Leaks, "whatever has not drained"))
	}
}
