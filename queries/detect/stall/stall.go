package stall

import (
	"slices"
	"strings"

	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/schema/record"
)

// The causes of stalls. FinalizerPending means that the holder is known and its reason is not.
const (
	FinalizerPending    = "finalizer-pending"
	WaitingOnDependents = "waiting-on-dependents"
	ControllerGone      = "controller-gone"
	ControllerSilent    = "controller-silent"
	DependencyRemoved   = "dependency-removed"
	ForcedAfterTimeout  = "forced-after-timeout"
	ClusterUnreachable  = "cluster-unreachable"
	APIUnavailable      = "api-unavailable"
	WebhookFailing      = "webhook-failing"
	VolumeInUse         = "volume-in-use"
	NodeUnreachable     = "node-unreachable"
)

// stall words a deletion, with the siblings that stalled in the same way.
func (j *Judge) stall(t *timeline, siblings []*timeline) finding.Finding {
	e, d := j.examine(t), t.deletion()
	f := finding.Finding{
		ID: stallID(t), Type: finding.Stall, Cause: e.verdict.cause, Cluster: t.Cluster, Subject: t.Ref,
		Start: d.Start, End: d.End, DurationSeconds: d.DurationSeconds, Confidence: finding.Observed, Stall: e.blockage(),
	}
	for _, l := range e.chain {
		if l.inferred() || e.verdict.inferred {
			f.Confidence = finding.Inferred
		}
		f.Related, f.Evidence, f.Unknowns = append(f.Related, l.Key), append(f.Evidence, l.evidence()...), append(f.Unknowns, l.gaps()...)
	}
	for _, l := range slices.Backward(e.chain) {
		for _, who := range e.holdersOf(l) {
			f.Actors = append(f.Actors, who.actor(e.Catalogue))
		}
	}
	_, users := e.acts()
	f.Actors = append(f.Actors, users...)
	for _, r := range e.reasons {
		f.Evidence, f.Unknowns = append(f.Evidence, r.evidence...), append(f.Unknowns, r.unknowns...)
	}
	for _, evidence := range f.Evidence {
		f.Related = append(f.Related, evidence.Object)
	}
	others := slices.Clone(e.stalledWith)
	if e.verdict.cause == ForcedAfterTimeout {
		// Its sentence has counted them.
		others = nil
	}
	for _, sibling := range siblings {
		others, f.Related = append(others, sibling), append(f.Related, sibling.Key)
	}
	if owner := j.leavingOwner(t.Life); owner != nil {
		f.Related = append(f.Related, owner.Key)
	}

	sentences := account(e.chain)
	f.Stall.Chain = strings.Join(sentences[1:], " ")
	if e.verdict.sentence != "" {
		sentences = slices.Insert(sentences, 1, e.verdict.sentence)
	}
	f.Summary = strings.Join(sentences, " ") + e.alsoStalled(others)
	f.Unknowns = append(f.Unknowns, e.unknowns()...)
	if j.stalled(t) {
		f.NextSteps = e.nextSteps(siblings)
	}
	f.Related = slices.Concat(f.Related, slices.SortedFunc(slices.Values(e.Grounds), record.Key.Compare), e.dependents)
	return f.Tidy()
}

// alsoStalled names the other stalled objects, with those of their finalizers that the chain does not name.
func (e *examination) alsoStalled(others []*timeline) string {
	var lives []*lifecycle.Life
	var finalizers []string
	for _, other := range others {
		chain := chainOf(other)
		root := chain[len(chain)-1]
		if at := slices.IndexFunc(e.roots, func(l link) bool { return l.Life == root.Life }); at >= 0 {
			root = e.roots[at]
		} else if slices.ContainsFunc(e.roots, func(l link) bool { return slices.Equal(l.finalizers, root.finalizers) }) {
			root.phase = ""
		}
		if lives = append(lives, other.Life); root.phase == Finalizers && !slices.Equal(root.finalizers, e.roots[0].finalizers) {
			finalizers = append(finalizers, namesOf(root.holders())...)
		}
	}
	if len(lives) == 0 {
		return ""
	}
	text := " Stalled with it: " + e.top.census(lives)
	if slices.Sort(finalizers); len(finalizers) > 0 {
		text += ", on " + finalizerNames(slices.Compact(finalizers))
	}
	return text + "."
}
