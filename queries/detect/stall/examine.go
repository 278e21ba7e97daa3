package stall

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// Of the objects that hold a deletion in different ways, this many are described.
const mostRoots = 8

// reason is what one check found. Without a cause it is only worth knowing.
type reason struct {
	cause    string
	inferred bool
	// culprit is what went wrong, by which stalls are told to be one.
	culprit  string
	sentence string
	outlook  string
	blamed   []string

	evidence []finding.Evidence
	unknowns []string
	// steps come before removing a finalizer by hand, and afterwards after it.
	steps, afterwards []string
}

// examination looks for the cause of one deletion.
type examination struct {
	*evidence.Reader
	judge *Judge
	top   *timeline
	chain []link
	// roots wait for no other deletion. The chain's is the first.
	roots []link
	// others hold it as the roots do, and are like one of those or too many to describe.
	others []link

	tree        []branch
	counted     map[*lifecycle.Life]bool
	dependents  []record.Key
	stalledWith []*timeline
	holders     map[heldBy]*holder

	reasons  []*reason
	verdict  *reason
	forced   *forcing
	remedies remedies
}

func (j *Judge) examine(t *timeline) *examination {
	if j.examined[t] != nil {
		return j.examined[t]
	}
	e := &examination{Reader: j.readerOf(t.Life), judge: j, top: t, chain: chainOf(t), holders: map[heldBy]*holder{}}
	j.examined[t] = e
	e.survey()
	e.verdict = &reason{cause: FinalizerPending}
	if slices.Contains([]string{NamespaceContent, Instances, Dependents}, e.chain[0].phase) || len(e.complainedOf(e.chain[0])) > 0 {
		e.verdict.cause = WaitingOnDependents
	}
	if j.stalled(t) {
		e.findReasons()
	}
	if e.forced = j.forcingIn(e.chain); e.forced != nil {
		e.blameTimeout()
		e.countDropped()
	}
	return e
}

func (e *examination) findReasons() {
	examined, unexamined := slices.Concat(e.roots, e.others), []link{}
	if e.top.Gone != nil {
		// Only what held it longest made it slow.
		examined, unexamined = examined[:1], examined[1:]
	} else if e.top.IsNamespace() && e.roots[0].timeline != e.top {
		examined = slices.Insert(examined, len(e.roots), e.chain[0])
	}
	e.preload(examined)
	found := false
	for _, l := range examined {
		reasons := e.check(l)
		cause := causeIn(reasons)
		if cause != nil && !found && l.timeline != e.top && !e.isRoot(l) {
			e.roots = append(e.roots, l)
		}
		if l.timeline == e.top || e.isRoot(l) {
			e.reasons = append(e.reasons, reasons...)
			if cause != nil {
				e.blame(l.timeline, cause.blamed)
			}
		}
		if cause != nil && !found {
			e.verdict, found = cause, true
		}
		e.remedy(l, reasons)
	}
	for _, l := range unexamined {
		e.remedies.addRemovals(l)
	}
}

// preload reads together the content that the checks will want of many blockers, and of what those wait for.
func (e *examination) preload(links []link) {
	if len(links) <= mostRoots {
		return
	}
	asked, held, users := map[*lifecycle.Life]time.Time{}, map[*lifecycle.Life]time.Time{}, map[*lifecycle.Life]time.Time{}
	for _, l := range links {
		if len(e.Catalogue.RelationsFrom(l.GroupKind())) > 0 {
			asked[l.Life] = l.whole.Since
		}
		if slices.ContainsFunc(l.holders(), func(h hold) bool { return h.entry.Holder.Cluster != "" }) {
			held[l.Life] = l.Since
		}
		if l.heldForVolume() {
			for _, user := range l.lingering(l.step) {
				users[user] = l.Until
			}
		}
	}
	for _, instants := range []map[*lifecycle.Life]time.Time{asked, held, users} {
		e.Preload(instants)
	}
}

// check returns what is worth knowing of a link, up to the first cause.
func (e *examination) check(l link) (reasons []*reason) {
	// The more a check explains of the others' symptoms, the earlier it comes.
	for _, check := range []func(link) *reason{
		e.apiUnavailable, e.webhookReported, e.nodeUnreachable, e.volumeInUse, e.clusterUnreachable, e.controllerGone,
		e.needRemoved, e.rightsRemoved, e.webhookInferred, e.controllerSilent, e.dependentsReturn, e.writesRefused,
	} {
		if r := check(l); r != nil {
			if reasons = append(reasons, r); r.cause != "" {
				break
			}
		}
	}
	return reasons
}

func causeIn(reasons []*reason) *reason {
	if last := len(reasons) - 1; last >= 0 && reasons[last].cause != "" {
		return reasons[last]
	}
	return nil
}

func (e *examination) isRoot(l link) bool {
	return slices.ContainsFunc(e.roots, func(root link) bool { return root.Life == l.Life })
}

func (e *examination) blame(t *timeline, finalizers []string) {
	for _, links := range [][]link{e.chain, e.roots} {
		if at := slices.IndexFunc(links, func(l link) bool { return l.timeline == t }); at >= 0 {
			links[at].blamed = finalizers
		}
	}
}

// decisive picks, of the times in which something was wrong, the one that explains a step: the one that
// still lasts and is more than a restart, or the longest if together they took half of a finished step.
func (e *examination) decisive(l link, wrong []coverage.Interval) (coverage.Interval, bool) {
	if len(wrong) == 0 {
		return coverage.Interval{}, false
	}
	if last := wrong[len(wrong)-1]; l.current() {
		return last, !last.Until.Before(l.Until) && last.Clip(l.Interval).Duration() >= min(e.StallAfter, l.Duration())/2
	}
	var total time.Duration
	for _, interval := range wrong {
		total += interval.Clip(l.Interval).Duration()
	}
	return slices.MaxFunc(wrong, func(a, b coverage.Interval) int {
		return cmp.Compare(a.Duration(), b.Duration())
	}), total >= l.Duration()/2 && total > 0
}

// missing returns the life whose going left a step without any of some lives, if that explains the step.
func (e *examination) missing(l link, lives []*lifecycle.Life) *lifecycle.Life {
	var present []coverage.Interval
	for _, life := range lives {
		present = append(present, life.Existence())
	}
	absent, explains := e.decisive(l, l.Less(present...))
	if !explains {
		return nil
	}
	return lastGone(lives, absent.Since)
}

// lastGone returns the last of some lives to have gone by an instant, or nil.
func lastGone(lives []*lifecycle.Life, by time.Time) (last *lifecycle.Life) {
	for _, life := range lives {
		if life.Gone != nil && !life.Gone.Latest.After(by) && (last == nil || life.Gone.Latest.After(last.Gone.Latest)) {
			last = life
		}
	}
	return last
}

// when words a time on some cluster against the request. It claims no order that the clocks do not bear out.
func (e *examination) when(cluster string, at lifecycle.When) string {
	asked := *e.top.Requested
	lead := at.Latest.Sub(asked.Latest)
	switch {
	case at.Precision == record.Interval:
		return "by " + wording.Time(at.Latest)
	case lead.Abs() <= e.Skew(cluster, e.top.Cluster, e.top.whole) || !at.After(asked) && !asked.After(at):
		return "at " + wording.Time(at.Latest) + ", about when the deletion began"
	case lead < 0:
		return "at " + wording.Time(at.Latest) + ", " + wording.Duration(-lead) + " before the deletion began"
	}
	return "at " + wording.Time(at.Latest) + ", " + wording.Duration(lead) + " after the deletion began"
}

func observed(life *lifecycle.Life, at time.Time, text string) finding.Evidence {
	return finding.Evidence{Time: at, Confidence: finding.Observed, Object: life.Key, Text: text}
}

func went(life *lifecycle.Life) finding.Evidence {
	return life.Witness(*life.Gone, life.String()+" is gone"+wording.By(", deleted", life.AskedBy))
}

// lately is a step with the hours before it. It begins on the hour, so that open deletions share their lookups.
func (l link) lately() coverage.Interval {
	return coverage.Interval{Since: l.Since.Add(-6 * time.Hour).Truncate(time.Hour), Until: l.Until}
}

// tense picks the words for a step that still lasts, or for one that is over.
func (l link) tense(now, then string) string {
	if l.current() {
		return now
	}
	return then
}

const staysStuck = "It will not clear by itself."
