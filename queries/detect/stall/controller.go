package stall

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

func (e *examination) controllerGone(l link) *reason {
	gone := slices.DeleteFunc(e.holdersOf(l), func(who *holder) bool { return who.state != finding.Gone })
	if len(gone) == 0 {
		return e.workloadsThatWent(l)
	}
	who, w := gone[0], gone[0].workload
	r := &reason{cause: ControllerGone, inferred: who.guessed, culprit: w.UID, outlook: staysStuck}
	for _, who := range gone {
		r.blamed = append(r.blamed, who.Name)
	}
	r.sentence = fmt.Sprintf("The controller that %s to clean up %s gone: %s.", l.tense("has", "had"), l.tense("is", "was"), who.standing)
	if who.guessed {
		r.unknowns = []string{fmt.Sprintf("Whether %s really is the holder: only its name matches the field manager %s.", w, who.AddedBy)}
	}
	if deleted := w.Gone != nil && w.Gone.Latest.Before(l.Until); deleted {
		r.evidence = []finding.Evidence{went(w)}
		if pod := e.lastPod(l, w); pod != nil && w.Cluster == l.Cluster {
			if r.evidence = append(r.evidence, went(pod)); l.Requested.After(*pod.Gone) {
				r.sentence += fmt.Sprintf(" Its last Pod went %s before %s was asked to go.",
					wording.Duration(max(0, l.Requested.Latest.Sub(pod.Gone.Latest))), l)
			}
		}
		if l.current() {
			where := ""
			if e.top.IsNamespace() && e.top.Name == w.Namespace {
				where = ", in another namespace since this one takes nothing new"
			}
			r.steps = []string{fmt.Sprintf("Bring %s back%s, and it can finish. This was its manifest: %s", who.called(), where,
				wording.Fleetline("history", w.Key, "--at",
					wording.Time(record.Later(w.Born.Latest.Add(time.Second), w.Requested.Earliest.Add(-time.Second)))))}
		}
		r.afterwards = []string{"Next time, delete the resources and wait for them to go before you delete their controller."}
		return r
	}
	r.evidence = []finding.Evidence{observed(w, who.absent.Since, w.String()+" has no ready Pod from here on")}
	if l.current() {
		r.steps = []string{onCluster(w, fmt.Sprintf("Get %s running, and it can finish. See why it is not", who.called()),
			wording.Kubectl("describe", w.Key))}
	}
	return r
}

// workloadsThatWent gives a lead, and no verdict, where nothing names the holder's workload.
func (e *examination) workloadsThatWent(l link) *reason {
	if !slices.ContainsFunc(e.holdersOf(l), func(who *holder) bool { return who.name == "" }) || l.phase != Finalizers {
		return nil
	}
	around := coverage.Interval{Since: e.top.whole.Since.Add(-time.Minute), Until: e.top.whole.Since.Add(time.Minute)}
	var lives []*lifecycle.Life
	for _, life := range e.Select(evidence.Selector{Cluster: l.Cluster, Kind: workloadKinds[0], Leaving: true, LeftWithin: around}) {
		if life.Gone != nil && !life.Gone.Latest.Before(around.Since) && !life.Gone.Latest.After(around.Until) {
			lives = append(lives, life)
		}
	}
	if len(lives) == 0 {
		return nil
	}
	return &reason{
		unknowns: []string{fmt.Sprintf("Whether its controller is among what went within a minute of the request: %s.", l.census(lives))},
	}
}

func (e *examination) controllerSilent(l link) *reason {
	for _, who := range e.holdersOf(l) {
		if who.state == finding.Silent {
			r := who.silent(l)
			r.cause, r.inferred, r.culprit, r.blamed = ControllerSilent, true, who.silence.ID, []string{who.Name}
			r.sentence = fmt.Sprintf("The controller that %s to clean up %s stopped working: %s.",
				l.tense("has", "had"), l.tense("has", "had"), who.standing)
			return r
		}
	}
	return nil
}

func (who *holder) silent(l link) *reason {
	r := &reason{
		outlook: "It will not clear until " + who.called() + " works again.",
		evidence: []finding.Evidence{
			{Time: who.silence.Start, Confidence: finding.Observed, Object: l.Key, Text: who.silence.Actors[0] + " falls silent"},
		},
	}
	if w := who.workload; w != nil && l.current() {
		r.steps = []string{onCluster(w, fmt.Sprintf("Save the logs of %s, and then restart it", who.called()),
			wording.KubectlOn(w.Cluster, "rollout", "restart", wording.Resource(w.Ref), "-n", w.Namespace))}
	}
	return r
}
