package incidents

import (
	"slices"
	"testing"
)

const (
	addOnNamespace = "open-cluster-management-agent-addon"
	addOnLabel     = ocm + "/addon-name"
	addOnFinalizer = "addon." + ocm + "/addon-pre-delete"
)

var (
	addOnsWithHook      = []string{"config-policy-controller", "governance-policy-framework"}
	addOnsWithFinalizer = append([]string{"managed-serviceaccount"}, addOnsWithHook...)
	usualAddOns         = append([]string{"work-manager"}, addOnsWithFinalizer...)
)

// runAddOnManager starts the hub's controller that gives each add-on a work, and runs its hook before it goes.
func (f *fleet) runAddOnManager(t *testing.T) {
	w := f.hub.deploy(t, deployments, hubNamespace, "cluster-manager-addon-manager-controller", "addon-manager:0.13.0")
	f.hub.run("addon", w, reconcileAddOn).watch(f.hub, addOns, itself).watch(f.hub, works, func(work *object) key {
		if name := work.GetLabels()[addOnLabel]; name != "" {
			return key{Namespace: work.GetNamespace(), Name: name}
		}
		return key{}
	})
}

func reconcileAddOn(p pass, k key) {
	addOn := p.get(addOns, k.Namespace, k.Name)
	if addOn == nil {
		return
	}
	workFor := func(purpose string, manifest *object) *object {
		work := ownedBy(addOn, manifestWork(k.Namespace, "addon-"+k.Name+"-"+purpose, manifest))
		work.SetLabels(map[string]string{addOnLabel: k.Name})
		return work
	}
	agent := workFor("deploy-0", workload(deployments, addOnNamespace, k.Name, k.Name+":2.10.0"))
	switch {
	case !deleting(addOn):
		if slices.Contains(addOnsWithFinalizer, k.Name) {
			p.addFinalizer(addOn, addOnFinalizer)
		}
		if p.ensure(agent); condition(agent, "Available") == "True" && condition(addOn, "Available") == "" {
			p.setCondition(addOn, "Available", "True", "ManagedClusterAddOnLeaseUpdated")
		}
	case slices.Contains(addOnsWithHook, k.Name):
		hook := workFor("pre-delete", pods.object(addOnNamespace, k.Name+"-uninstall",
			"spec: {restartPolicy: Never, containers: [{name: main, image: registry.example.com/"+k.Name+"}]}"))
		if p.ensure(hook); condition(hook, "Available") == "True" {
			p.removeFinalizer(addOn, addOnFinalizer)
		}
	default:
		if p.remove(agent); p.find(agent) == nil {
			p.removeFinalizer(addOn, addOnFinalizer)
		}
	}
}
