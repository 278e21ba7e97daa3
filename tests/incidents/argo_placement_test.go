package incidents

import (
	"fmt"
	"slices"
	"testing"
)

const (
	placementName    = "production"
	clusterNameLabel = "apps." + ocm + "/cluster-name"
)

// place records the clusters that the placement selects.
func (f *fleet) place(t *testing.T, clusters ...string) {
	var decisions []any
	for _, name := range clusters {
		decisions = append(decisions, fields{"clusterName": name, "reason": ""})
	}
	f.hub.do(t, func(p pass) {
		decision := placementDecisions.object(argoNamespace, placementName+"-decision-1",
			"metadata: {labels: {cluster."+ocm+"/placement: "+placementName+"}}")
		p.as("placement").ensure(decision)
		p.as("placement").setStatus(decision, fields{"decisions": decisions})
	})
}

func placed(p pass) (clusters []string) {
	for _, decision := range p.list(placementDecisions, argoNamespace, "") {
		for _, entry := range items(decision, "status", "decisions") {
			clusters = append(clusters, entry["clusterName"].(string))
		}
	}
	return clusters
}

func applicationSet(name string) *object {
	return applicationSets.object(argoNamespace, name, fmt.Sprintf(`spec: {
		generators: [{clusterDecisionResource: {configMapRef: acm-placement, labelSelector: {matchLabels: {cluster.%s/placement: %s}}}}],
		template: {metadata: {name: "%s-{{name}}"}}}`, ocm, placementName, name))
}

func application(set, cluster string) *object {
	return applications.object(argoNamespace, set+"-"+cluster, "metadata: {finalizers: ["+pruneFinalizer+"]}", fmt.Sprintf(
		`spec: {project: default, destination: {server: %q, namespace: %[2]s},
		source: {repoURL: "https://git.example.com/fleet.git", path: %[2]s},
			syncPolicy: {automated: {prune: true}}}`, apiURL(cluster), set))
}

// generateApplications is the ApplicationSet controller: one Application for each set and placed cluster.
func generateApplications(p pass, _ key) {
	var wanted []string
	clusters := placed(p)
	for _, set := range p.list(applicationSets, argoNamespace, "") {
		for _, cluster := range clusters {
			app := ownedBy(set, application(set.GetName(), cluster))
			p.ensure(app)
			wanted = append(wanted, app.GetName())
		}
	}
	for _, app := range p.list(applications, argoNamespace, "") {
		if !slices.Contains(wanted, app.GetName()) {
			p.remove(app)
		}
	}
}

func clusterSecret(cluster string) *object {
	return secrets.object(argoNamespace, cluster+"-application-manager-cluster-secret",
		fmt.Sprintf("metadata: {labels: {argocd.argoproj.io/secret-type: cluster, apps.%[1]s/acm-cluster: "+
			"'true', %[2]s: %[3]s, apps.%[1]s/cluster-server: api.%[3]s.example.com}}",
			ocm, clusterNameLabel, cluster),
		fmt.Sprintf(`stringData: {name: %s, server: %q, config: '{"bearerToken": "not-a-real-token"}'}`, cluster, apiURL(cluster)))
}

// registerClusters is ACM's GitOpsCluster controller: one Secret for each placed cluster, with no regard for its Applications.
func registerClusters(p pass, _ key) {
	clusters := placed(p)
	for _, cluster := range clusters {
		p.ensure(clusterSecret(cluster))
	}
	for _, secret := range p.list(secrets, argoNamespace, clusterSecrets) {
		if !slices.Contains(clusters, secret.GetLabels()[clusterNameLabel]) {
			p.remove(secret)
		}
	}
}
