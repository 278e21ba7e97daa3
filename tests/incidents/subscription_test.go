package incidents

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	appsPrefix          = "apps." + ocm + "/"
	commitAnnotation    = appsPrefix + "git-commit"
	hostingSubscription = appsPrefix + "hosting-subscription"
	subscriptionManager = "multicluster-operators-subscription"

	firstCommit   = "4be1c07a9d2f6e8b3a5c1d0e7f9a2b4c6d8e0f13"
	withoutSecret = "9f27d3b58c1e4a6f0b2d7c9e1a3f5b8d0c2e4a67"
)

// gitApp is an application that an ACM Subscription delivers from Git to the cluster zero. Its name is also its namespace.
type gitApp struct {
	name string
	// A side that misreads the second commit finds only its first file.
	hubMisreads, agentMisreads bool

	head                    atomic.Value
	hubLoop, statusReporter *controller
}

// resources is what a commit holds, or what is left of it after misreading.
func (a *gitApp) resources(commit string, misread bool) []*object {
	deployment := workload(deployments, a.name, a.name, a.name+":1.4.0")
	all := []*object{
		configMaps.object(a.name, a.name+"-settings", "data: {currency: EUR}"),
		deployment,
		services.object(a.name, a.name, "spec: {selector: {app: "+a.name+"}, ports: [{port: 8080}]}"),
		volumeClaims.object(a.name, a.name+"-data", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"),
	}
	switch {
	case commit == firstCommit:
		set(deployment, []any{fields{"name": a.name + "-registry"}}, "spec", "template", "spec", "imagePullSecrets")
		return append(all, secrets.object(a.name, a.name+"-registry", "stringData: {token: not-a-real-token}"))
	case misread:
		return all[:1]
	}
	return all
}

func (a *gitApp) key() key { return key{Namespace: a.name, Name: a.name + "-subscription"} }

func (a *gitApp) subscription(placement string) *object {
	return subscriptions.object(a.name, a.key().Name,
		fmt.Sprintf("metadata: {annotations: {%sgit-branch: main, %[1]sgit-path: %s}}", appsPrefix, a.name),
		"spec: {channel: channels/git, placement: "+placement+"}")
}

func (a *gitApp) subscribe(t *testing.T, f *fleet, hubWorkload, agentWorkload *object) {
	inNamespace := func(o *object) key {
		if o.GetNamespace() != a.name {
			return key{}
		}
		return a.key()
	}
	a.head.Store(firstCommit)
	a.hubLoop = f.hub.run(subscriptionManager, hubWorkload, a.propagate).watch(f.hub, subscriptions, inNamespace)
	f.zero.run(subscriptionManager, agentWorkload, a.deploy).watch(f.zero, subscriptions, inNamespace).watch(f.zero,
		deployments, inNamespace)
	a.statusReporter = f.zero.run(subscriptionManager, agentWorkload, func(p pass, k key) { reportStatus(p, p.on(f.hub.client), k) }).
		watch(f.zero, subscriptions, inNamespace)
	f.hub.create(t, namespaces.object("", a.name), a.subscription("{clusters: [{name: zero}]}"))
}

// push stands for a commit and its webhook.
func (a *gitApp) push(commit string) {
	a.head.Store(commit)
	a.hubLoop.queue.Add(a.key())
}

// propagate is the hub's part: it lists the commit's resources, and sends the Subscription on in a ManifestWork.
func (a *gitApp) propagate(p pass, k key) {
	onHub, commit := p.get(subscriptions, k.Namespace, k.Name), a.head.Load().(string)
	if onHub == nil {
		return
	}
	var deployables, topology []string
	for _, o := range a.resources(commit, a.hubMisreads) {
		deployables = append(deployables, fmt.Sprintf("%s-%s-%s-%s", k, a.name, o.GetName(), strings.ToLower(o.GetKind())))
		topology = append(topology, fmt.Sprintf("deployable//%s/%s/%d", o.GetKind(), itself(o), field[int64](o, "spec", "replicas")))
	}
	annotate(onHub, map[string]string{
		commitAnnotation: commit, appsPrefix + "deployables": strings.Join(deployables, ","),
		appsPrefix + "topo": strings.Join(topology, ","),
	})
	p.update(onHub)

	copied := a.subscription("{local: true}")
	annotate(copied, map[string]string{commitAnnotation: commit, hostingSubscription: k.String()})
	work := manifestWork("zero", k.Namespace+"-"+k.Name, namespaces.object("", a.name), copied)
	work.SetLabels(map[string]string{hostingSubscription: k.Namespace + "." + k.Name})
	p.apply(work)
}

// deploy is the agent's part: it applies the commit's resources, deletes the others, and reports on each.
func (a *gitApp) deploy(p pass, k key) {
	subscription := p.get(subscriptions, k.Namespace, k.Name)
	if subscription == nil {
		return
	}
	packageName := func(o *object) string { return "git-" + o.GetKind() + "-" + o.GetName() }
	before, packages := field[fields](subscription, "status", "statuses", "/", "packages"), fields{}
	for _, o := range a.resources(subscription.GetAnnotations()[commitAnnotation], a.agentMisreads) {
		annotate(o, map[string]string{hostingSubscription: k.String()})
		p.apply(o)
		entry, _ := before[packageName(o)].(fields)
		if status := o.Object["status"]; entry == nil || !reflect.DeepEqual(entry["resourceStatus"], status) {
			if entry = (fields{"phase": "Subscribed", "lastUpdateTime": now()}); status != nil {
				entry["resourceStatus"] = status
			}
		}
		packages[packageName(o)] = entry
	}
	for _, o := range slices.Backward(a.resources(firstCommit, false)) {
		if packages[packageName(o)] == nil {
			p.remove(o)
		}
	}
	setPackages(p, subscription, "Subscribed", "/", packages)
}

func reportStatus(managed, hub pass, k key) {
	packages := field[fields](managed.get(subscriptions, k.Namespace, k.Name), "status", "statuses", "/", "packages")
	if onHub := hub.get(subscriptions, k.Namespace, k.Name); onHub != nil && packages != nil {
		setPackages(hub, onHub, "Propagated", "zero", packages)
	}
}

func setPackages(p pass, subscription *object, phase, cluster string, packages fields) {
	if !reflect.DeepEqual(field[fields](subscription, "status", "statuses", cluster, "packages"), packages) {
		p.setStatus(subscription, fields{
			"phase": phase, "lastUpdateTime": now(), "statuses": fields{cluster: fields{"packages": packages}},
		})
	}
}

func annotate(o *object, annotations map[string]string) {
	all := map[string]string{}
	maps.Copy(all, o.GetAnnotations())
	maps.Copy(all, annotations)
	o.SetAnnotations(all)
}
