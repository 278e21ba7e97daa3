package stall

import (
	"fmt"
	"slices"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
)

const availableCondition = "ManagedClusterConditionAvailable"

// whileNot returns the parts of a range in which an object had a condition that was not True.
func whileNot(q *evidence.Reader, life *lifecycle.Life, conditionType string, within coverage.Interval) []coverage.Interval {
	return q.Whenever(life, within, func(o *evidence.Object) bool {
		status := o.Condition(conditionType).Get("status").Str
		return status != "" && status != "True"
	}, "status.conditions[type="+conditionType+"]", "status.conditions")
}

// outage returns the time in which the last of some lives had a condition that was not True, if that explains a step.
func (e *examination) outage(l link, lives []*lifecycle.Life, conditionType string) (*lifecycle.Life, coverage.Interval, bool) {
	for _, life := range slices.Backward(lives) {
		if life.Born.Earliest.Before(l.Until) {
			since, explains := e.decisive(l, whileNot(e.Reader, life, conditionType, l.lately()))
			return life, since, explains
		}
	}
	return nil, coverage.Interval{}, false
}

// unavailable goes by the hub's word. A shipper's silence says nothing of the agent.
func (e *examination) unavailable(l link, managed string) (*lifecycle.Life, coverage.Interval, bool) {
	return e.outage(l, e.ManagedClusters(l.Cluster, managed), availableCondition)
}

// reaches returns the ManagedClusters on which a finalizer's clean-up is done.
func (e *examination) reaches(l link, h hold) (names []string) {
	if name, _ := e.Fill(h.entry.Holder.Cluster, l.Life, l.Since); name != "" {
		names = append(names, name)
	}
	for _, relation := range e.Catalogue.RelationsFrom(l.GroupKind()) {
		if slices.Contains(h.entry.WaitsFor, relation.Name) {
			if name, _ := e.Destination(relation, l.Life, l.whole.Since); name != "" {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(names)
}

func (e *examination) clusterUnreachable(l link) *reason {
	for _, h := range l.holders() {
		for _, name := range e.reaches(l, h) {
			cluster, outage, explains := e.unavailable(l, name)
			if !explains {
				continue
			}
			r := &reason{
				cause: ClusterUnreachable, culprit: cluster.UID, blamed: []string{h.Name},
				sentence: fmt.Sprintf("The clean-up %s be done on %s, which the hub %s reported unavailable since %s.",
					l.tense("must", "had to"), name, l.tense("has", "had"), wording.Time(outage.Since)),
				outlook:  "It clears when " + name + " is back, and not before.",
				evidence: []finding.Evidence{observed(cluster, outage.Since, cluster.String()+" is not Available")},
				unknowns: []string{"Why " + name + " is out of reach: it may be off, or only cut off from the hub."},
			}
			if l.current() {
				r.steps = []string{
					fmt.Sprintf("Bring %s back online, or mend its agent's way to the hub. The deletion then finishes by itself.", name),
				}
			}
			return r
		}
	}
	return nil
}

// unseenClusters says what another cluster's records could have added.
func (e *examination) unseenClusters(l link) (unknowns []string) {
	for _, h := range l.holders() {
		for _, name := range e.reaches(l, h) {
			cluster, recorded := e.Managed(l.Cluster, name)
			switch outages := e.Coverage(cluster).Outages(l.Since, l.Until.Add(-trail)); {
			case !recorded:
				unknowns = append(unknowns, fmt.Sprintf("Why the clean-up on %s %s not finish: there is no data from %[1]s.",
					name, l.tense("does", "did")))
			case coverage.Total(outages) > trail:
				unknowns = append(unknowns, fmt.Sprintf("What happened on %s from %s: it was not being recorded.",
					name, wording.Time(outages[0].Since)))
			case e.Skew(l.Cluster, cluster, l.Interval) > lifecycle.Slack:
				unknowns = append(unknowns, fmt.Sprintf("The order of what happened on %s and on %s: their clocks are up to %s apart.",
					l.Cluster, name, wording.Duration(e.Skew(l.Cluster, cluster, l.Interval))))
			}
		}
	}
	return unknowns
}
