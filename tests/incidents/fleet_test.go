package incidents

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

// fleet is the three control planes that all scenarios share. Its other managed clusters exist only as the hub sees them.
type fleet struct {
	pace
	hub, zero, cnfdf18 *cluster
	up                 *binary.Process
}

func (f *fleet) recorded() []*cluster { return []*cluster{f.hub, f.zero, f.cnfdf18} }

func startFleet(t *testing.T, pace pace, data string) *fleet {
	everywhere := []kind{appliedWorks, csvs, olmSubscriptions}
	installer := []kind{agents, agentClusterInstalls, clusterDeployments}
	onlyOnHub := []kind{managedClusters, addOns, works, placementDecisions, applications, applicationSets, appProjects}
	f := &fleet{
		pace:    pace,
		hub:     startCluster(t, "hub", slices.Concat(everywhere, installer, onlyOnHub, []kind{subscriptions})...),
		zero:    startCluster(t, "zero", slices.Concat(everywhere, installer, []kind{subscriptions})...),
		cnfdf18: startCluster(t, "cnfdf18", everywhere...),
	}

	contexts, args := map[string]*rest.Config{}, append([]string{"up", "--data", data}, pace.thresholds...)
	for _, c := range f.recorded() {
		contexts[c.name], args = c.config, append(args, "--context", c.name)
	}
	f.up = binary.Start(t, append(args, "--kubeconfig", controlplane.WriteKubeconfig(t, contexts))...)
	f.up.AwaitReady()

	f.runRegistration(t)
	f.runImporter(t)
	f.runAddOnManager(t)
	return f
}

// stopRecording ends `up` once every cluster's coverage has reached the present.
func (f *fleet) stopRecording(t *testing.T) {
	end := time.Now()
	require.Eventually(t, func() bool {
		clusters := binary.JSON[[]struct{ Recent int }](t, "sql", "--server", f.up.URL,
			fmt.Sprintf("SELECT countIf(toUnixTimestamp(covered_until) > %d) AS recent FROM clusters", end.Unix()))
		return clusters[0].Recent == len(f.recorded())
	}, binary.Patience, time.Second)
	f.up.Stop()
}
