package incidents

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/finding"
)

// playStuckNamespace deletes a namespace with its operator inside. Kubernetes takes the Pods first.
func playStuckNamespace(t *testing.T, f *fleet) {
	installAssisted(t, f.hub)
	time.Sleep(f.pause)
	namespace := namespaces.object("", installerNamespace)
	f.hub.remove(t, namespace)
	f.hub.await(t, "the namespace to be stuck", func(p pass) bool {
		return condition(p.find(namespace), "NamespaceFinalizersRemaining") == "True"
	})
	time.Sleep(f.stuck)
}

// playCleanUninstall uses the same names on another cluster, and deletes the resources first.
func playCleanUninstall(t *testing.T, f *fleet) {
	resources := installAssisted(t, f.zero)
	time.Sleep(f.pause)
	for _, o := range append(resources, namespaces.object("", installerNamespace)) {
		f.zero.remove(t, o)
		f.zero.awaitGone(t, o)
	}
}

var stuckNamespaceFindings = []string{"stall controller-gone: hub Namespace assisted-installer, open"}

func checkStuckNamespace(t *testing.T, a answers) {
	stall := a.only(t, finding.Stall, "hub", "Namespace assisted-installer")
	assert.Equal(t, []string{"assisted-service"}, stall.Actors)
	assert.NotRegexp(t, `(?i)hive-controllers|hive\.openshift\.io/deprovision|finalizer kubernetes`, stall.Summary)
	assert.Equal(t, []string{"hub Deployment assisted-installer/assisted-service"}, related(stall, "Deployment"))
	story := a.why(t, "ns/assisted-installer", "--cluster", "hub")
	assertTells(t, story, `^STUCK`, `Deployment assisted-installer/assisted-service`, `(?i)not clear by itself`)
	for k, finalizer := range deprovisionFinalizers {
		assert.Len(t, related(stall, k.name), 1, k.name)
		assertTells(t, story, finalizer)
	}

	byHand := slices.IndexFunc(stall.NextSteps, func(step string) bool { return strings.Contains(step, "kubectl patch") })
	require.Positive(t, byHand, "removing a finalizer is offered, but not first: %q", stall.NextSteps)
	assert.Contains(t, strings.Join(stall.NextSteps[:byHand], " "), "assisted-service")
	assertTells(t, strings.Join(stall.NextSteps, " "), `(?i)leak|leaves`, `(?i)next time`)
}

func checkCleanUninstall(t *testing.T, a answers) {
	a.assertCleanDeletions(t, 4,
		"cluster = 'zero' AND 'assisted-installer' IN (namespace, name) AND kind IN ('Namespace', 'Agent', "+
			"'AgentClusterInstall', 'ClusterDeployment')")
}
