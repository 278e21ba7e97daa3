package incidents

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const (
	loopingOLM       = "olm:0.16.1"
	fixedOLM         = "olm:0.17.0"
	storageNamespace = "openshift-storage"
	storageCSV       = "ocs-operator.v4.6.2"
	// requirements makes an install's burst of writes longer than the threshold of a hot loop.
	requirements = 35
)

var copyNamespaces = []string{"openshift-monitoring", "openshift-logging"}

// olm installs operators, and copies their ClusterServiceVersions into the namespaces that they serve.
type olm struct {
	cluster  *cluster
	workload *object
	// needless counts the writes that changed only the time.
	needless atomic.Int64
}

func installStorageOperator(t *testing.T, c *cluster, image string) *olm {
	o := &olm{cluster: c, workload: c.deploy(t, deployments, "openshift-operator-lifecycle-manager", "olm-operator", image)}
	c.run("olm", o.workload, o.reconcile).watch(c, csvs, itself)
	for _, name := range append([]string{storageNamespace}, copyNamespaces...) {
		c.create(t, namespaces.object("", name))
	}
	c.create(t, olmSubscriptions.object(storageNamespace, "ocs-operator",
		"spec: {name: ocs-operator, channel: stable-4.6, source: redhat-operators}"))
	csv := csvs.object(storageNamespace, storageCSV,
		"metadata: {labels: {operators.coreos.com/ocs-operator."+storageNamespace+": ''}}",
		"spec: {displayName: OpenShift Container Storage, version: 4.6.2}")
	c.do(t, func(p pass) { p.as("catalog").ensure(csv) })
	c.await(t, "the install", func(p pass) bool { return field[string](p.find(csv), "status", "phase") == "Succeeded" })
	return o
}

func (o *olm) upgrade(t *testing.T, image string) {
	o.cluster.do(t, func(p pass) {
		p.as("cluster-version-operator").apply(workload(deployments, o.workload.GetNamespace(), o.workload.GetName(), image))
	})
}

func (o *olm) reconcile(p pass, k key) {
	csv := p.get(csvs, k.Namespace, k.Name)
	if csv == nil || csv.GetLabels()["olm.copiedFrom"] != "" {
		return
	}
	p.addFinalizer(csv, "operators.coreos.com/csv-cleanup")
	if field[string](csv, "status", "phase") != "Succeeded" {
		advanceInstall(p, csv)
		return
	}
	// The bug: the stored time never equals the present one, and the difference is taken for a change of status.
	if strings.HasSuffix(imageOf(p.pod), loopingOLM) {
		if field[string](csv, "status", "lastUpdateTime") != now() {
			set(csv, now(), "status", "lastUpdateTime")
			if p.update(csv, "status"); p.err == nil {
				o.needless.Add(1)
			}
		}
		p.again(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	}
	for _, namespace := range copyNamespaces {
		copied := csvs.object(namespace, k.Name, "metadata: {labels: {olm.copiedFrom: "+k.Namespace+"}}")
		set(copied, csv.Object["spec"], "spec")
		p.ensure(copied)
		p.setStatus(copied, fields{"phase": "Succeeded", "reason": "Copied",
			"lastUpdateTime": field[string](csv, "status", "lastUpdateTime"),
			"message":        "The operator is running in " + k.Namespace + " but is managing this namespace"})
	}
}

// advanceInstall makes one step, and that write brings on the next.
func advanceInstall(p pass, csv *object) {
	met := field[[]any](csv, "status", "requirementStatus")
	report := func(phase, reason string) {
		p.setStatus(csv, fields{"phase": phase, "reason": reason, "requirementStatus": met, "lastUpdateTime": now()})
	}
	if len(met) < requirements {
		met = append(met, fields{"kind": "PolicyRule", "name": fmt.Sprint("rule-", len(met)), "status": "Present"})
		report("Pending", "RequirementsNotMet")
		return
	}
	operator := ownedBy(csv, workload(deployments, csv.GetNamespace(), "ocs-operator", "ocs-operator:4.6.2"))
	operator.SetLabels(map[string]string{
		"olm.owner": csv.GetName(), "olm.owner.kind": csv.GetKind(), "olm.owner.namespace": csv.GetNamespace(),
	})
	switch {
	case p.ensure(operator):
		report("Installing", "InstallWaiting")
	case running(operator):
		report("Succeeded", "InstallSucceeded")
	default:
		p.again(retry)
	}
}
