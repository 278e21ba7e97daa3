package silence

import (
	"fmt"
	"slices"

	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
)

// workload finds where a catalogued writer runs: the only match, or else the only one beside its objects.
func (e *examination) workload(s silence) *lifecycle.Life {
	var matches []*lifecycle.Life
	for _, name := range e.writer.entry.Workloads {
		for _, kind := range []string{"StatefulSet.apps", "Deployment.apps"} {
			matches = append(matches, e.Select(evidence.Selector{Cluster: e.writer.Cluster, Kind: kind, Name: name})...)
		}
	}
	matches = slices.DeleteFunc(matches, func(l *lifecycle.Life) bool { return l.Reported || !l.ExistedAt(s.Since) })
	if len(matches) > 1 {
		matches = slices.DeleteFunc(matches, func(l *lifecycle.Life) bool { return l.Namespace != s.objects[0].Namespace })
	}
	if len(matches) != 1 {
		return nil
	}
	return matches[0]
}

// tellWorkload says whether the writer was running once it had fallen silent, and what to do about that.
func (e *examination) tellWorkload(f *finding.Finding, s silence, workload *lifecycle.Life) {
	object := e.Object(workload, s.reached)
	ready, wanted := object.Get("status.readyReplicas").Int(), object.Get("spec.replicas")
	evidence := finding.Evidence{
		Time: s.reached, Confidence: finding.Observed, Object: workload.Key, ResourceVersion: object.ResourceVersion,
	}
	var steps []string
	switch {
	case !workload.ExistedAt(s.reached):
		evidence = workload.Witness(*workload.Gone, fmt.Sprintf("%s is deleted", workload))
		f.Summary += fmt.Sprintf(" Its %s was deleted.", workload)
		steps = []string{fmt.Sprintf("Install %s again, unless it was meant to go.", e.writer.entry.Controller)}
	case wanted.Exists() && wanted.Int() == 0:
		evidence.Text = fmt.Sprintf("%s is scaled to 0", workload)
		f.Summary += fmt.Sprintf(" Its %s was scaled to 0.", workload)
		steps = []string{"Start it again, unless it was stopped on purpose: " + wording.Kubectl("scale", workload.Key, "--replicas=1")}
	case ready == 0:
		evidence.Text = fmt.Sprintf("%s has no ready Pod", workload)
		f.Summary += fmt.Sprintf(" Its %s had no ready Pod.", workload)
		steps = []string{"See why it is not ready: " + wording.Kubectl("describe", workload.Key)}
	default:
		evidence.Text = fmt.Sprintf("%s still has %s", workload, wording.Count(ready, "ready Pod"))
		f.Summary += fmt.Sprintf(" Its %s was still ready, so it may have hung.", workload)
		f.Unknowns = append(f.Unknowns, unknownReason)
		steps = []string{
			"Keep its logs, which a restart loses: " +
				wording.Kubectl("logs", workload.Key, "--since-time="+wording.Time(s.Since.Add(-e.period))),
			"Then restart it: " +
				wording.KubectlOn(workload.Cluster, "rollout", "restart", workload.Kind+"/"+workload.Name, "-n", workload.Namespace),
		}
	}
	if f.Evidence = append(f.Evidence, evidence); s.ending == lasts {
		f.NextSteps = append(f.NextSteps, steps...)
	} else {
		f.NextSteps = append(f.NextSteps,
			"See what happened to its workload: "+wording.Fleetline("history", workload.Key, "--since", wording.Time(s.Since)))
	}
}
