package incidents

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetline/fleetline/queries/finding"
)

// playVanishedApplication removes one Secret from the repositories of three applications. The hub alone misreads
// mortgage, and hears no more of its status; both sides misread payroll; catalog is the healthy twin.
func playVanishedApplication(t *testing.T, f *fleet) {
	hubWorkload := f.hub.deploy(t, deployments, "open-cluster-management", "multicluster-operators-hub-subscription", "subscription:2.2.3")
	agentWorkload := workload(deployments, addOnNamespace, "application-manager", "application-manager:2.10.0")
	mortgage := &gitApp{name: "mortgage", hubMisreads: true}
	apps := []*gitApp{mortgage, {name: "payroll", hubMisreads: true, agentMisreads: true}, {name: "catalog"}}
	for _, app := range apps {
		app.subscribe(t, f, hubWorkload, agentWorkload)
	}
	for _, app := range apps {
		f.hub.await(t, "the hub to see "+app.name+" running", func(p pass) bool {
			return field[int64](p.get(subscriptions, app.name, app.key().Name),
				"status", "statuses", "zero", "packages", "git-Deployment-"+app.name, "resourceStatus", "availableReplicas") == 1
		})
	}

	mortgage.statusReporter.hung.Store(true)
	for _, app := range apps {
		time.Sleep(f.pause)
		app.push(withoutSecret)
		f.zero.awaitGone(t, secrets.object(app.name, app.name+"-registry"))
	}
	time.Sleep(f.stuck)
}

var vanishedApplicationFindings = []string{
	"drift stale-status: hub Subscription mortgage/mortgage-subscription, open",
	"prune inventory-dropped: hub Subscription mortgage/mortgage-subscription, open",
	"prune collateral-delete: hub Subscription payroll/payroll-subscription",
}

func checkVanishedApplication(t *testing.T, a answers) {
	for app, reallyDeleted := range map[string]int{"mortgage": 0, "payroll": 3} {
		prune := a.only(t, finding.Prune, "hub", "Subscription "+app)
		assert.Contains(t, related(prune, deployments.name), "zero Deployment "+app+"/"+app)
		assert.Contains(t, related(prune, services.name), "zero Service "+app+"/"+app)
		assert.Contains(t, related(prune, volumeClaims.name), "zero PersistentVolumeClaim "+app+"/"+app+"-data")
		a.assertCleanDeletions(t, reallyDeleted, "namespace = '"+app+"' AND kind IN ('Deployment', 'Service', 'PersistentVolumeClaim')")

		clusters := map[string]bool{}
		for _, step := range a.story(t, "subscription.apps."+ocm+"/"+app+"-subscription", "--cluster", "hub").Timeline {
			clusters[step.Object.Cluster] = true
		}
		assert.Equal(t, map[string]bool{"hub": true, "zero": true}, clusters, "both clusters are on the timeline of %s", app)
	}
	assertTells(t, a.only(t, finding.Drift, "hub", "Subscription mortgage").Summary, `observedGeneration is 1 .* on hub, and 2 .* on zero`)
}

func checkSecretOnlyRemoval(t *testing.T, a answers) {
	a.assertCleanDeletions(t, 1, "cluster = 'zero' AND kind = 'Secret' AND namespace = 'catalog'")
	assertTells(t, a.why(t, "subscription.apps."+ocm+"/catalog-subscription", "--cluster", "hub"), `^NO FINDING`)
}
