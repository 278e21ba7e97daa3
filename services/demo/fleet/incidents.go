package fleet

import (
	"fmt"
	"time"

	"github.com/fleetline/fleetline/ingest/object/tree"
)

// plant gives each incident a stretch of time of its own, after one in which the site's rhythms show.
func (i *installation) plant() {
	incidents := []func(){
		i.operatorGoesFirst, i.forcedDetach, i.secretComesBack, i.timestampLoop, i.replicaFight,
		i.schedulerHangs, i.policyLags, i.inventoryDrops,
	}
	stretch := i.Length / time.Duration(len(incidents)+2)
	for n, which := range i.Perm(len(incidents)) {
		i.at(i.Start.Add(time.Duration(n+1)*stretch+i.upTo(stretch/10)), incidents[which])
	}
}

func (s *site) expect(findingType, cause string, subject *object) {
	s.planted = append(s.planted, Incident{findingType, cause, subject.name, subject.named()})
}

// operatorGoesFirst is never mended.
func (i *installation) operatorGoesFirst() {
	c := i.own
	namespace := c.create("kubectl", "namespace", in("", "installer"))
	operator := c.create("kubectl", "workload", in("installer", "assisted-service",
		tree.Map{"kind": "Deployment", "labels": tree.Map{"app": "assisted"}, "pod": c.podSpec("assisted")}))
	agent := c.create("assisted-service", "plain", in("installer", "host", ofKind("agent-install.openshift.io/v1beta1", "Agent"),
		tree.Map{"finalizers": []any{"agent.agent-install.openshift.io/ai-deprovision"}}))
	i.after(time.Minute, func() {
		namespace.metadata()["deletionTimestamp"] = c.stamp()
		i.steps(3*time.Second, func() {
			namespace.report(controllerManager, tree.Map{"phase": "Terminating"})
		}, func() { operator.remove(0) }, func() { agent.remove(0) })
	})
	i.expect("stall", "controller-gone", namespace)
}

// forcedDetach is of the cluster that this site replaces.
func (i *installation) forcedDetach() {
	const importer = "managedcluster-import-controller.open-cluster-management.io/"
	hub, name := i.hub, "old-"+i.name
	cluster := hub.create("registration", "managedCluster",
		in("", name, tree.Map{"finalizers": []any{importer + "cleanup", importer + "manifestwork-cleanup"}}))
	lease := hub.create("registration", "lease", in(name, "managed-cluster-lease"))
	binding := hub.create("registration", "roleBinding", in(name, "open-cluster-management:managedcluster:"+name+":registration"))
	var works []*object
	for n := range 4 {
		works = append(works, hub.create("addon", "work", in(name, fmt.Sprint("addon-", n), tree.Map{"manifests": []any{}})))
	}
	i.after(time.Minute, func() {
		hub.renew(lease, "registration")
		i.after(10*time.Second, func() {
			i.steps(time.Second, func() { cluster.remove(0) }, func() { binding.remove(0) }, func() {
				for _, work := range works {
					work.remove(0)
				}
			})
		})
		i.at(i.now.Add(300*time.Second), func() {
			i.steps(500*time.Millisecond, func() { setAvailable(cluster, "Unknown", "ManagedClusterLeaseUpdateStopped") }, func() {
				for _, work := range works {
					work.vanish()
				}
			}, cluster.vanish, lease.vanish)
		})
	})
	i.expect("stall", "forced-after-timeout", cluster)
}

func (i *installation) secretComesBack() {
	c := i.own
	tenant := c.create("kubectl", "plain",
		in("", "tenant", ofKind("example.com/v1", "Tenant"), tree.Map{"finalizers": []any{"example.com/tenant"}}))
	values := in("operators", "tenant-token", tree.Map{"owner": tenant.reference()})
	secret := c.create("tenant-operator", "secret", values)
	i.after(time.Minute, func() {
		i.steps(2*time.Second, func() {
			tenant.remove(0)
		}, secret.vanish, func() { secret = c.create("tenant-operator", "secret", values) }, tenant.vanish, func() { secret.vanish() })
	})
	i.expect("race", "recreated-during-teardown", secret)
}

func (i *installation) repeat(times int, pause time.Duration, do func(n int)) {
	for n := range times {
		i.at(i.now.Add(time.Duration(n)*pause+i.upTo(pause/10)), func() { do(n) })
	}
}

func (i *installation) timestampLoop() {
	i.repeat(150, 1200*time.Millisecond, func(int) { i.csv.report("olm", tree.Map{"lastUpdateTime": i.own.stamp()}) })
	i.expect("hotloop", "timestamp-only", i.csv)
}

func (i *installation) replicaFight() {
	d := i.own.create(argo, "workload", in("operators", "contested",
		tree.Map{"kind": "Deployment", "labels": tree.Map{"app": "contested"}, "pod": i.own.podSpec("contested")}))
	i.after(time.Minute, func() {
		i.repeat(100, time.Second, func(n int) {
			d.update([]string{"scaler", argo}[n%2], tree.Map{"spec": tree.Map{"replicas": number(3 - n%2*2)}})
		})
	})
	i.expect("hotloop", "field-fight", d)
}

func (i *installation) schedulerHangs() {
	i.schedulerHung = true
	i.after(max(i.thinned(5*time.Minute), 7*time.Minute), func() { i.schedulerHung = false })
	i.expect("silence", "controller-silent", i.scheduler)
}

func (i *installation) policyLags() {
	pair := i.policies[0]
	i.policiesHeld = true
	// A routine change that is under way ends first.
	i.after(2*time.Minute, func() { pair[1].report(governance, tree.Map{"compliant": "NonCompliant"}) })
	i.after(11*time.Minute, func() {
		comply(pair, "Compliant")
		i.policiesHeld = false
	})
	i.expect("drift", "stale-status", pair[0])
}

func (i *installation) inventoryDrops() {
	const topo = "apps.open-cluster-management.io/topo"
	var lists []string
	for list, n := "", 0; n < 5; n++ {
		d := i.workloads[n].deployment
		list += fmt.Sprintf(",deployable//Deployment/%s/%s/0", d.namespace(), d.named())
		lists = append(lists, list[1:])
	}
	subscription := i.hub.create("subscriptions", "plain",
		in("shop", "store-"+i.name, ofKind("apps.open-cluster-management.io/v1", "Subscription")))
	list := func(count int) func() {
		return func() {
			subscription.update("subscriptions", tree.Map{"metadata": tree.Map{"annotations": tree.Map{topo: lists[count-1]}}})
		}
	}
	i.steps(time.Second, list(5), func() { subscription.report("agent", tree.Map{"statuses": tree.Map{i.name: tree.Map{}}}) })
	i.after(time.Minute, list(1))
	i.after(9*time.Minute, list(5))
	i.expect("prune", "inventory-dropped", subscription)
}
