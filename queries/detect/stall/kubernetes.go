package stall

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

const (
	claimFinalizer = "kubernetes.io/pvc-protection"
	// A dependent that is created this often during its owner's deletion keeps coming back.
	returns = 3
)

var failedAPI = regexp.MustCompile(`([a-z0-9.-]+)/(v[a-z0-9]+): `)

func (l link) complaint(about string) string {
	at := slices.IndexFunc(l.Complaints, func(text string) bool { return strings.Contains(text, about) })
	if at < 0 || l.phase != NamespaceContent && l.phase != Finalizers && l.phase != Removal {
		return ""
	}
	return l.Complaints[at]
}

func (e *examination) apiUnavailable(l link) *reason {
	complaint := l.complaint("NamespaceDeletionDiscoveryFailure")
	if complaint == "" {
		return nil
	}
	r := &reason{cause: APIUnavailable, outlook: "It clears when that API answers again, or is unregistered."}
	var names []string
	for _, match := range failedAPI.FindAllStringSubmatch(complaint, -1) {
		service := record.Key{
			Cluster: l.Cluster, Ref: record.Ref{Group: "apiregistration.k8s.io", Kind: "APIService", Name: match[2] + "." + match[1]},
		}
		names = append(names, service.String())
		if life, outage, down := e.outage(l, e.Lives(service), "Available"); down {
			said := e.Object(life, outage.Since).Condition("Available")
			r.evidence = append(r.evidence, observed(life, outage.Since,
				fmt.Sprintf("%s is not Available: %s", life, cmp.Or(said.Get("message").Str, said.Get("reason").Str))))
		}
		if l.current() {
			r.steps = append(r.steps,
				onCluster(l.Life, "Mend the Service behind that API. See which it is", wording.Kubectl("describe", service)),
				onCluster(l.Life, "If its server was removed for good, unregister it", wording.Kubectl("delete", service)))
		}
	}
	r.culprit = cmp.Or(wording.List(names), "An aggregated API")
	r.sentence = fmt.Sprintf(
		"%s %s down, so the namespace controller %s tell that it is empty. That %s every namespace that is deleted on %s.",
		r.culprit, l.tense("is", "was"), l.tense("cannot", "could not"), l.tense("holds", "held"), l.Cluster)
	return r
}

func (e *examination) nodeUnreachable(l link) *reason {
	if l.phase != Termination {
		return nil
	}
	nodes := e.Related(l.Life, l.whole.Since, "node")
	r := &reason{cause: NodeUnreachable}
	node, outage, down := e.outage(l, nodes, "Ready")
	if gone := e.missing(l, nodes); gone != nil {
		node, r.evidence = gone, []finding.Evidence{went(gone)}
		r.sentence = fmt.Sprintf("%s went %s, so no kubelet %s confirm that %s has stopped.",
			node, e.when(node.Cluster, *node.Gone), l.tense("can", "could"), l)
		r.outlook = "kube-controller-manager should remove a Pod whose Node is gone within about a minute."
	} else if down {
		r.evidence = []finding.Evidence{observed(node, outage.Since, node.String()+" is not Ready")}
		r.sentence = fmt.Sprintf("%s %s not been Ready since %s, and only its kubelet %s confirm that %s has stopped.",
			node, l.tense("has", "had"), wording.Time(outage.Since), l.tense("can", "could"), l)
		r.outlook = "It clears when the node is back, or is deleted."
	} else {
		return nil
	}
	r.culprit, r.unknowns = node.UID, []string{"Whether its containers " + l.tense("are", "were") + " still running."}
	if l.current() && down {
		r.steps = []string{
			onCluster(node, "Bring the node back. See what it last reported", wording.Kubectl("describe", node.Key)),
			onCluster(node, "Only once it is surely powered off, since two copies of a Pod can corrupt a volume, release its Pods",
				wording.KubectlOn(node.Cluster, "taint", "node", node.Name, "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute")),
		}
	}
	return r
}

func (l link) heldForVolume() bool {
	return slices.ContainsFunc(l.holders(), func(h hold) bool {
		return h.Name == claimFinalizer || h.Name == "kubernetes.io/pv-protection"
	})
}

func (e *examination) volumeInUse(l link) *reason {
	if !l.heldForVolume() {
		return nil
	}
	users := l.lingering(l.step)
	if l.phase != Dependents || len(users) == 0 {
		return e.missedWakeUp(l)
	}
	r := &reason{cause: VolumeInUse, culprit: users[0].UID, outlook: "It stays for as long as anything uses it."}
	finished := 0
	for _, user := range e.Objects(users, l.Until) {
		text := user.Life.String() + " uses it"
		if phase := user.Text("status.phase"); phase == "Succeeded" || phase == "Failed" {
			finished, text = finished+1, user.Life.String()+" has finished ("+phase+"), and still names it"
		}
		if len(r.evidence) < mostRoots {
			r.evidence = append(r.evidence, observed(user.Life, l.Since, text))
		}
	}
	r.sentence = fmt.Sprintf("The volume %s still in use.", l.tense("is", "was"))
	advice := "If the volume is meant to go, stop what uses it, or the Pod's controller brings it back. See what that is"
	verb := "describe"
	if finished == len(users) {
		r.sentence = "Only Pods that have finished still name the claim, and that is enough to hold it."
		advice, verb = "Save any logs that you need, and delete each finished Pod", "delete"
	}
	if l.current() {
		var keys []record.Key
		for _, user := range users {
			keys = append(keys, user.Key)
		}
		for _, batch := range wording.KubectlEach(verb, keys) {
			r.steps = append(r.steps, onCluster(l.Life, advice, batch.Command))
		}
	}
	return r
}

func (e *examination) missedWakeUp(l link) *reason {
	if l.phase != Finalizers || !slices.Contains(l.finalizers, claimFinalizer) {
		return nil
	}
	if !e.Coverage(l.Cluster).Listed("Pod", l.Until) {
		return &reason{unknowns: []string{"Whether a Pod uses it: not every Pod was being recorded."}}
	}
	r := &reason{
		unknowns: []string{"Why the finalizer stays: no Pod names the claim, so its controller probably missed that the last one went."},
	}
	if l.current() {
		r.steps = []string{onCluster(l.Life, "Wake the controller with a harmless write",
			wording.Kubectl("annotate", l.Key, "--overwrite", "wake-up=1"))}
	}
	return r
}

// dependentsReturn finds an owner that cannot finish because its dependents are made again.
func (e *examination) dependentsReturn(l link) *reason {
	var born []*lifecycle.Life
	for _, w := range l.waits {
		if w.dependent.Born.After(*l.Requested) {
			born = append(born, w.dependent)
		}
	}
	if len(born) < returns || !slices.Contains(l.finalizers, foregroundFinalizer) {
		return nil
	}
	last := slices.MaxFunc(born, func(a, b *lifecycle.Life) int { return a.Born.Latest.Compare(b.Born.Latest) })
	creator := cmp.Or(last.Creator(), "its controller")
	r := &reason{
		cause: WaitingOnDependents, culprit: l.UID, outlook: "It clears only if the garbage collector happens to find no dependent.",
		sentence: fmt.Sprintf("Its dependents %s coming back: %s made %s after the deletion began, the last being %s.",
			l.tense("keep", "kept"), creator, wording.Count(len(born), "new one"), last),
		evidence:   []finding.Evidence{last.Witness(last.Born, fmt.Sprintf("%s is created by %s", last, creator))},
		afterwards: []string{fmt.Sprintf("Have %s leave alone a %s that has a deletionTimestamp.", creator, l.Kind)},
	}
	if l.current() {
		r.steps = []string{onCluster(l.Life, "Delete it again in the background, so that it goes before its dependents",
			wording.Kubectl("delete", l.Key, "--cascade=background"))}
	}
	return r
}
