package incidents

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetline/fleetline/tests/support/controlplane"
)

const ocm = "open-cluster-management.io"

type kind struct{ apiVersion, name string }

var (
	clusterRoles        = kind{"rbac.authorization.k8s.io/v1", "ClusterRole"}
	clusterRoleBindings = kind{"rbac.authorization.k8s.io/v1", "ClusterRoleBinding"}
	configMaps          = kind{"v1", "ConfigMap"}
	crds                = kind{"apiextensions.k8s.io/v1", "CustomResourceDefinition"}
	deployments         = kind{"apps/v1", "Deployment"}
	events              = kind{"v1", "Event"}
	leases              = kind{"coordination.k8s.io/v1", "Lease"}
	namespaces          = kind{"v1", "Namespace"}
	pods                = kind{"v1", "Pod"}
	roleBindings        = kind{"rbac.authorization.k8s.io/v1", "RoleBinding"}
	secrets             = kind{"v1", "Secret"}
	serviceAccounts     = kind{"v1", "ServiceAccount"}
	services            = kind{"v1", "Service"}
	statefulSets        = kind{"apps/v1", "StatefulSet"}
	volumeClaims        = kind{"v1", "PersistentVolumeClaim"}

	addOns             = kind{"addon." + ocm + "/v1alpha1", "ManagedClusterAddOn"}
	appliedWorks       = kind{"work." + ocm + "/v1", "AppliedManifestWork"}
	klusterlets        = kind{"operator." + ocm + "/v1", "Klusterlet"}
	managedClusters    = kind{"cluster." + ocm + "/v1", "ManagedCluster"}
	placementDecisions = kind{"cluster." + ocm + "/v1beta1", "PlacementDecision"}
	subscriptions      = kind{"apps." + ocm + "/v1", "Subscription"}
	works              = kind{"work." + ocm + "/v1", "ManifestWork"}

	agents               = kind{"agent-install.openshift.io/v1beta1", "Agent"}
	agentClusterInstalls = kind{"extensions.hive.openshift.io/v1beta1", "AgentClusterInstall"}
	clusterDeployments   = kind{"hive.openshift.io/v1", "ClusterDeployment"}

	csvs             = kind{"operators.coreos.com/v1alpha1", "ClusterServiceVersion"}
	olmSubscriptions = kind{"operators.coreos.com/v1alpha1", "Subscription"}

	applications    = kind{"argoproj.io/v1alpha1", "Application"}
	applicationSets = kind{"argoproj.io/v1alpha1", "ApplicationSet"}
	appProjects     = kind{"argoproj.io/v1alpha1", "AppProject"}
)

func kindOf(o *object) kind { return kind{o.GetAPIVersion(), o.GetKind()} }

func (k kind) gvk() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(k.apiVersion, k.name)
}

func (k kind) resource() schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(k.gvk())
	return resource
}

// definition is a CRD that takes any fields.
func (k kind) definition() *object {
	scope, subresources := controlplane.Namespaced, "{status: {}}"
	switch k {
	case managedClusters, appliedWorks, klusterlets:
		scope = controlplane.ClusterScoped
	case applications:
		// As in Argo CD, where each write of the status therefore raises the generation.
		subresources = "{}"
	}
	r := k.resource()
	return crds.object("", r.GroupResource().String(),
		fmt.Sprintf(`spec: {group: %s, scope: %s, names: {plural: %s, singular: %s, kind: %s},
		versions: [{name: %s, served: true, storage: true, subresources: %s,
			schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}`,
			r.Group, scope, r.Resource, strings.ToLower(k.name), k.name, r.Version, subresources))
}
