package deletion

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/phrase"
)

// gaps says when the object was not being watched.
func (l link) gaps() []string {
	var texts []string
	if gaps := l.Gaps(l.whole); len(gaps) > 0 {
		var ranges []string
		for _, gap := range gaps {
			ranges = append(ranges, fmt.Sprintf("from %s to %s", phrase.Time(gap.Since), phrase.Time(gap.Until)))
		}
		texts = append(texts, fmt.Sprintf("What happened to %s %s: it was not being recorded.", l, phrase.List(ranges)))
	}
	if l.Gone == nil && l.Coverage.Now().Sub(l.KnownUntil) > time.Minute {
		texts = append(texts, fmt.Sprintf("Whether %s is still there: it has not been recorded since %s.", l, phrase.Time(l.KnownUntil)))
	}
	return texts
}

// foreign lists the holders that some controller, and not Kubernetes itself, must remove.
func (l link) foreign() []hold {
	if l.phase != Finalizers {
		return nil
	}
	return slices.DeleteFunc(l.holders(), func(h hold) bool { return kubernetesOwn[h.Name] != "" })
}

// unknownReason is for the last link of a chain.
func (l link) unknownReason() string {
	var names []string
	for _, h := range l.foreign() {
		names = append(names, h.Name)
	}
	switch {
	case len(names) > 0 && l.foreign()[0].Released:
		return fmt.Sprintf("Why %s stayed so long, and whether the clean-up ever ran.", phrase.List(names))
	case len(names) > 0:
		return fmt.Sprintf("Why nothing removes %s, and whether the controller is running.", phrase.List(names))
	case l.phase == Finalizers:
		return fmt.Sprintf("What %s waited for: no recorded object held it, but one of a kind that is not watched could have.", l)
	}
	return fmt.Sprintf("The reason for the long wait for %s.", l.waitingFor())
}

// nextSteps is for the last link of the chain that starts at top.
func (l link) nextSteps(top *timeline) []string {
	window := fmt.Sprintf("from %s to %s", phrase.Time(l.Since), phrase.Time(l.Until))
	if l.current() {
		window = "since " + phrase.Time(l.Since)
	}
	var steps []string
	for _, h := range l.foreign() {
		who := "the controller that owns " + h.Name
		if h.AddedBy != "" {
			who = fmt.Sprintf("%s, which added %s", h.AddedBy, h.Name)
		}
		if h.Released {
			steps = append(steps, fmt.Sprintf("Read the logs %s of %s. If a person removed it, look for what its clean-up would have deleted.", window, who))
		} else {
			steps = append(steps, fmt.Sprintf("Check on %s: is it running, and what has it logged %s?", who, window))
		}
	}
	switch foreign := l.foreign(); {
	case len(foreign) > 0 && !foreign[0].Released:
		// The test makes the patch fail, rather than remove another finalizer, if the list has changed.
		at := slices.Index(l.Last().Finalizers, foreign[0].Name)
		patch := fmt.Sprintf(`[{"op":"test","path":"/metadata/finalizers/%d","value":%q},{"op":"remove","path":"/metadata/finalizers/%[1]d"}]`, at, foreign[0].Name)
		steps = append(steps, "Only if it cannot finish, skip its clean-up, which may leak what it manages: "+phrase.Kubectl("patch", l.Ref, "--type=json", "-p", patch))
	case len(foreign) > 0:
	case l.phase == Termination && l.current():
		steps = append(steps, "Find its node, and check that the node is Ready and its kubelet is running: "+phrase.Kubectl("get", l.Ref, "-o", "wide"))
	case l.phase == Termination:
		steps = append(steps, fmt.Sprintf("Read the logs %s of the kubelet on its node.", window))
	case l.current() && (l.IsNamespace() || l.IsCRD()):
		steps = append(steps, "Read its conditions, which name a failing API or webhook: "+phrase.Kubectl("get", l.Ref, "-o", "jsonpath={.status.conditions}"))
	default:
		steps = append(steps, fmt.Sprintf("Read the logs %s of kube-controller-manager.", window))
	}
	if top.Gone != nil {
		steps = append(steps, "See each version: "+phrase.Fleetline("history", l.Key))
	}
	return steps
}
