package incidents

import (
	"fmt"
	"testing"
)

// workload is a Deployment or a StatefulSet with one Pod.
func workload(k kind, namespace, name, image string) *object {
	return k.object(namespace, name, fmt.Sprintf(`spec: {replicas: 1, selector: {matchLabels: {app: %[1]s}},
		template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: main, image: "registry.example.com/%[2]s"}]}}}`,
		name, image))
}

// deploy returns a workload once it runs.
func (c *cluster) deploy(t *testing.T, k kind, namespace, name, image string) *object {
	t.Helper()
	w := workload(k, namespace, name, image)
	c.create(t, namespaces.object("", namespace), w)
	c.await(t, reference(w)+" to run", func(p pass) bool { return running(p.find(w)) })
	return w
}

func running(workload *object) bool { return field[int64](workload, "status", "readyReplicas") > 0 }

func readyPod(p pass, workload *object) *object {
	for _, pod := range p.list(pods, workload.GetNamespace(), "app="+workload.GetName()) {
		if !deleting(pod) && condition(pod, "Ready") == "True" {
			return pod
		}
	}
	return nil
}

func imageOf(pod *object) string { return items(pod, "spec", "containers")[0]["image"].(string) }

// runKubelet reports every Pod as ready. Pods are bound to no Node, so a deleted one goes at once.
func (c *cluster) runKubelet() {
	c.run("kubelet", nil, func(p pass, k key) {
		if pod := p.get(pods, k.Namespace, k.Name); pod != nil && !deleting(pod) {
			set(pod, "Running", "status", "phase")
			p.setCondition(pod, "Ready", "True", "")
		}
	}).watch(c, pods, itself)
}
