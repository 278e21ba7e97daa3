package live

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

func TestACRDIsFollowedAsItComesAndGoes(t *testing.T) {
	t.Parallel()
	plane := modernEtcd.Plane(t)
	r, client := recordKinds(t, plane.Admin, "crds", "*.passing.example.com"), plane.As(t, "user")
	const kind = "Gadget.passing.example.com"
	for round := range 2 {
		crd := client.InstallCRD("passing.example.com", "Gadget", controlplane.ClusterScoped)
		assert.Len(t, r.awaitCoverage(kind), round+1)
		gadget := client.Create(`{apiVersion: passing.example.com/v1, kind: Gadget, metadata: {name: g}}`)
		client.Delete(crd)
		client.WaitGone(crd)
		r.awaitUnwatched(kind, notServed)

		changes := r.changesOf(gadget)
		assert.Len(t, changes, 2)
		assert.Equal(t, []any{record.OpDelete, record.Exact}, []any{changes[1].Op, changes[1].Precision})
	}
	assert.Len(t, r.awaitCoverage("CustomResourceDefinition.apiextensions.k8s.io"), 1)
}

func TestTheObjectsOfACRDThatWasForcedOutAreNotDeleted(t *testing.T) {
	t.Parallel()
	plane := oldEtcd.Plane(t)
	r, client := recordKinds(t, plane.Admin, "crds", "*.forced.example.com"), plane.As(t, "user")
	const kind = "Gizmo.forced.example.com"
	crd := client.InstallCRD("forced.example.com", "Gizmo", controlplane.ClusterScoped)
	gizmo := client.Create(`{apiVersion: forced.example.com/v1, kind: Gizmo, metadata: {name: g, finalizers: [example.com/held]}}`)
	r.awaitChanges(gizmo, 1)
	client.Delete(crd)
	r.awaitChanges(gizmo, 2)
	client.Patch(crd, `metadata: {finalizers: null}`)
	r.awaitUnwatched(kind, notServed)

	client.InstallCRD("forced.example.com", "Gizmo", controlplane.ClusterScoped)
	assert.Len(t, r.awaitCoverage(kind), 2)
	assert.Len(t, r.changesOf(gizmo), 2, "it came back as it was")

	client.Patch(gizmo, `metadata: {finalizers: null}`)
	assert.Equal(t, []string{"example.com/held"}, r.awaitChanges(gizmo, 3)[2].FinalizersRemoved)
}

func TestAKindGoesOnUnderItsNextVersion(t *testing.T) {
	t.Parallel()
	plane := modernEtcd.Plane(t)
	client := plane.As(t, "user")
	crd := client.InstallCRD("versions.example.com", "Sprocket", controlplane.ClusterScoped)
	sprocket := client.Create(`{apiVersion: versions.example.com/v1, kind: Sprocket, metadata: {generateName: s-}}`)
	r := recordKinds(t, plane.Admin, "crds", "sprockets")

	const schema = `schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`
	client.Patch(crd, `spec: {versions: [{name: v1, served: false, storage: true, `+schema+
		`}, {name: v2, served: true, storage: false, `+schema+`}]}`)
	r.await("a second list", func() bool { return len(r.covered("Sprocket.versions.example.com")) > 1 })
	sprocket.SetAPIVersion("versions.example.com/v2")
	client.Delete(sprocket)
	changes := r.awaitChanges(sprocket, 2)
	assert.Equal(t, record.OpDelete, changes[1].Op, "a new spelling is no change")
}

func TestAForbiddenKindIsUnwatchedUntilItIsAllowed(t *testing.T) {
	t.Parallel()
	plane := modernEtcd.Plane(t)
	client := plane.As(t, "user")
	allow := func(resource string) {
		role := client.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {generateName: reader-},
			rules: [{apiGroups: [""], resources: [` + resource + `], verbs: [list, watch]}]}`)
		client.Create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {generateName: reader-},
			roleRef: {kind: ClusterRole, name: ` + role.GetName() + `}, subjects: [{kind: User, name: ` + controlplane.LimitedUser + `}]}`)
		t.Cleanup(func() { client.Delete(role) })
	}
	allow("configmaps, namespaces")
	r := recordKinds(t, plane.Limited, "configmaps", "secrets")
	r.awaitChanges(client.Create(configMap("allowed")), 1)
	assert.Equal(t, forbidden, r.lastSpan().Unwatched["Secret"])
	assert.Empty(t, r.covered("Secret"))
	assert.NotEmpty(t, r.lastSpan().ClusterUID, "list is enough to tell the cluster")

	allow("secrets")
	r.awaitCoverage("Secret")
	assert.Len(t, r.awaitCoverage("ConfigMap"), 1)
}

func TestAnUnavailableAPIServiceStopsNothingElse(t *testing.T) {
	t.Parallel()
	plane := modernEtcd.Plane(t)
	client := plane.As(t, "user")
	// Its Service does not exist, so the API server dials nothing.
	service := client.Create(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.down.example.com},
		spec: {group: down.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true,
		service: {namespace: default, name: absent}}}`)
	running := recordKinds(t, plane.Admin, "configmaps", "apiservices")
	running.awaitUnwatched("*.down.example.com", "its API does not answer")

	r := recordKinds(t, plane.Admin, "configmaps", "apiservices")
	r.awaitChanges(client.Create(configMap("beside")), 1)
	client.Delete(service)
	r.await("the group to go", func() bool { return r.lastSpan().Unwatched["*.down.example.com"] == "" })
	assert.Len(t, r.awaitCoverage("ConfigMap"), 1)
}
