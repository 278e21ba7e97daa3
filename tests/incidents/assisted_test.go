package incidents

import "testing"

const installerNamespace = "assisted-installer"

var deprovisionFinalizers = map[kind]string{
	agents:               "agent.agent-install.openshift.io/ai-deprovision",
	agentClusterInstalls: "agentclusterinstall.agent-install.openshift.io/ai-deprovision",
	clusterDeployments:   "clusterdeployments.agent-install.openshift.io/ai-deprovision",
}

const hiveFinalizer = "hive.openshift.io/deprovision"

// installAssisted runs assisted-service in the namespace of the resources that it holds, and Hive elsewhere. It returns the resources.
func installAssisted(t *testing.T, c *cluster) []*object {
	service := c.deploy(t, deployments, installerNamespace, "assisted-service", "assisted-service:1.0.21")
	for k, finalizer := range deprovisionFinalizers {
		c.run("assisted-service", service, holding(k, finalizer)).watch(c, k, itself)
	}
	hive := c.deploy(t, deployments, "hive", "hive-controllers", "hive:1.1.5")
	c.run("manager", hive, holding(clusterDeployments, hiveFinalizer)).watch(c, clusterDeployments, itself)

	resources := []*object{
		agents.object(installerNamespace, "master-0",
			"spec: {approved: true, clusterDeploymentName: {namespace: "+installerNamespace+", name: single-node}}"),
		agentClusterInstalls.object(installerNamespace, "single-node", "spec: {clusterDeploymentRef: {name: single-node}}"),
		clusterDeployments.object(installerNamespace, "single-node",
			"spec: {baseDomain: example.com, clusterInstallRef: {group: extensions.hive.openshift.io, "+
				"kind: AgentClusterInstall, name: single-node}}"),
	}
	c.create(t, resources...)
	for _, o := range resources {
		c.await(t, "the finalizers of "+reference(o), func(p pass) bool {
			o := p.find(o)
			return o != nil && holds(o, deprovisionFinalizers[kindOf(o)]) && (kindOf(o) != clusterDeployments || holds(o, hiveFinalizer))
		})
	}
	return resources
}

// holding is a reconciler that keeps a finalizer on each object of a kind until the object is deleted.
func holding(k kind, finalizer string) func(pass, key) {
	return func(p pass, name key) {
		switch o := p.get(k, name.Namespace, name.Name); {
		case o == nil:
		case !deleting(o):
			p.addFinalizer(o, finalizer)
		// The Pod may have gone since the pass began.
		case p.pod == nil || p.find(p.pod) != nil:
			p.removeFinalizer(o, finalizer)
		}
	}
}
