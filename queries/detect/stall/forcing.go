package stall

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

const (
	// A hub calls a cluster unavailable after this many lease periods without a renewal.
	leasePeriods       = 5
	defaultLeasePeriod = time.Minute
	// A controller that gives up does so within this long of its time-out.
	promptly = 30 * time.Second
)

// forcing is a controller's giving up on a clean-up.
type forcing struct {
	*timeline
	hold hold
	// dropped are the dependents that lost their finalizers, and unavailable is when the cluster was found to be so.
	dropped     []*lifecycle.Life
	unavailable time.Time
	inferred    bool
}

// forcingIn returns the first forcing on the chain of a finished deletion, or nil.
func (j *Judge) forcingIn(chain []link) *forcing {
	for i := 0; i < len(chain) && chain[0].Gone != nil; i++ {
		if f := j.forcing(chain[i].timeline); f != nil {
			return f
		}
	}
	return nil
}

// forcing returns nil unless a deletion shows that it was forced.
func (j *Judge) forcing(t *timeline) *forcing {
	if t.Said(catalogue.Forced) != nil && t.Gone != nil {
		return &forcing{timeline: t}
	}
	for _, h := range t.holds {
		if late := h.held - h.entry.ForcedAfter; h.Released && h.entry.ForcedAfter > 0 && late >= 0 && late <= promptly {
			return &forcing{timeline: t, hold: h, inferred: true}
		}
		if !h.entry.ForcedByLease || !h.Released {
			continue
		}
		f := &forcing{timeline: t, hold: h, unavailable: j.unavailableFrom(t), inferred: true}
		for _, dependent := range h.awaits(j.World.World, t.Life) {
			if dependent.Said(catalogue.Forced) != nil {
				f.dropped, f.inferred = append(f.dropped, dependent), false
			} else if f.overtook(dependent) {
				f.dropped = append(f.dropped, dependent)
			}
		}
		if len(f.dropped) > 0 {
			return f
		}
	}
	return nil
}

// overtook reports whether a dependent lost its finalizers just when its agent could no longer have removed them.
func (f *forcing) overtook(dependent *lifecycle.Life) bool {
	if f.unavailable.IsZero() || dependent.Gone == nil || len(dependent.Last().Finalizers) == 0 && dependent.WentAtOnce() {
		return false
	}
	delay := dependent.Gone.Latest.Sub(record.Later(f.unavailable, f.whole.Since))
	return delay > -briefest && delay <= promptly
}

// unavailableFrom is when a deleting ManagedCluster last turned unavailable, or zero if it was available at the end.
func (j *Judge) unavailableFrom(t *timeline) time.Time {
	within := coverage.Interval{Since: t.whole.Since.Add(-time.Hour), Until: t.whole.Until}
	if outages := whileNot(j.readerOf(t.Life), t.Life, availableCondition, within); len(outages) > 0 &&
		!outages[len(outages)-1].Until.Before(t.whole.Until) {
		return outages[len(outages)-1].Since
	}
	for _, m := range slices.Backward(t.Mentions) {
		if t.Reported && m.Means == catalogue.Unavailable {
			return m.Time
		}
	}
	return time.Time{}
}

// blameTimeout makes the time-out the cause of a finished deletion that waited for it.
func (e *examination) blameTimeout() {
	f := e.forced
	r := &reason{cause: ForcedAfterTimeout, inferred: f.inferred, culprit: f.UID}
	who, waited := f.hold.entry.Holder.Name, true
	switch {
	case f.hold.entry.ForcedByLease:
		waited = f.unavailable.IsZero() || f.unavailable.After(f.whole.Since)
		r.sentence = fmt.Sprintf("It was forced: %s did not drain, and %s gives up on them only once the cluster's lease has expired.",
			f.census(f.dropped), who)
		if permission := e.revoked(f.timeline); permission != nil && !f.unavailable.IsZero() {
			r.sentence += fmt.Sprintf(" The hub revoked the agent's right to renew it at +%s, and the cluster turned unavailable at +%s.",
				wording.Duration(max(0, permission.Requested.Latest.Sub(f.whole.Since))),
				wording.Duration(f.unavailable.Sub(f.whole.Since)))
		}
		if !waited {
			r.sentence = fmt.Sprintf("It was forced: the cluster was unavailable, so %s gave up on %s.", who, f.census(f.dropped))
		}
		r.evidence = e.leaseEvidence(f)
		if quiet := f.quietest(e.World.Tied(f.Life)); f.Reported && quiet > f.whole.Duration()/2 {
			r.sentence += fmt.Sprintf(" Nothing was reported for %s.", wording.Duration(quiet))
		}
		if _, recorded := e.Managed(f.Cluster, f.Name); !recorded {
			r.unknowns = []string{fmt.Sprintf("Why the clean-up on %s did not finish: there is no data from %[1]s.", f.Name)}
		}
	case f.hold.entry.ForcedAfter > 0:
		r.sentence = fmt.Sprintf("It seems to have been forced: %s, and let go just then.", f.hold.givesUp())
	default:
		said := f.Said(catalogue.Forced)
		r.sentence = fmt.Sprintf("It was forced: %s removed the finalizers of %s.",
			cmp.Or(said.Reporter, "a controller"), e.top.name(f.Life))
		r.evidence = []finding.Evidence{observed(f.Life, said.Time, said.Message)}
	}
	r.steps = []string{f.hold.leftBehind()}
	if e.verdict.sentence != "" {
		r.sentence += " " + e.verdict.sentence
	}
	if !waited {
		r.cause = e.verdict.cause
	}
	e.reasons, e.verdict = slices.Insert(e.reasons, 0, r), r
}

func (h hold) givesUp() string {
	text := fmt.Sprintf("%s gives up after %s", h.entry.Holder.Name, wording.Duration(h.entry.ForcedAfter))
	if h.entry.ForcedIf != "" {
		text += " if " + h.entry.ForcedIf
	}
	return text
}

// quietest is the longest time within the deletion without an Event about it or about what is tied to it.
func (f *forcing) quietest(tied []*lifecycle.Life) (longest time.Duration) {
	var times []time.Time
	for _, life := range append(tied, f.Life) {
		for _, m := range life.Mentions {
			if !m.Time.Before(f.whole.Since) && !m.Time.After(f.whole.Until) {
				times = append(times, m.Time)
			}
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	for i := 1; i < len(times); i++ {
		longest = max(longest, times[i].Sub(times[i-1]))
	}
	return longest
}

func (e *examination) leaseEvidence(f *forcing) (evidence []finding.Evidence) {
	if permission := e.revoked(f.timeline); permission != nil {
		evidence = append(evidence, permission.Witness(*permission.Requested, "the hub revokes the agent's right to renew its lease"))
	}
	if lease, renewed := e.lease(f.timeline); lease != nil {
		evidence = append(evidence, observed(lease, renewed, "the agent renews its lease for the last time"))
	}
	if !f.unavailable.IsZero() {
		evidence = append(evidence, observed(f.Life, f.unavailable, f.String()+" stops being Available"))
	}
	first := slices.MinFunc(f.dropped, func(a, b *lifecycle.Life) int { return a.KnownUntil.Compare(b.KnownUntil) })
	forced := observed(first, first.KnownUntil, "forced out: "+f.census(f.dropped))
	if f.inferred {
		forced.Confidence = finding.Inferred
	}
	return append(evidence, forced)
}
