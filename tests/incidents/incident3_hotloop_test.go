package incidents

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/finding"
)

// A loop is over after a watched minute without it.
const afterFix = 65 * time.Second

// playHotLoop installs one operator on three clusters. The hub, which is the healthy twin, has the fixed OLM from the start.
func playHotLoop(t *testing.T, f *fleet) {
	together(t, f, map[string]func(*testing.T, *fleet){
		"zero":    func(t *testing.T, f *fleet) { f.loopUntilFixed(t, f.zero) },
		"cnfdf18": func(t *testing.T, f *fleet) { f.loopUntilFixed(t, f.cnfdf18) },
		"hub":     func(t *testing.T, f *fleet) { installStorageOperator(t, f.hub, fixedOLM) },
	})
}

func (f *fleet) loopUntilFixed(t *testing.T, c *cluster) {
	o := installStorageOperator(t, c, loopingOLM)
	time.Sleep(time.Duration(f.loopWrites) * time.Second)
	c.await(t, "the loop's writes", func(pass) bool { return o.needless.Load() >= f.loopWrites })
	o.upgrade(t, fixedOLM)
	c.await(t, "the old Pod to go", func(p pass) bool {
		all := p.list(pods, o.workload.GetNamespace(), "")
		return len(all) == 1 && strings.HasSuffix(imageOf(all[0]), fixedOLM)
	})
	time.Sleep(afterFix)
}

var hotLoopFindings = []string{
	"hotloop timestamp-only: zero ClusterServiceVersion openshift-storage/ocs-operator.v4.6.2",
	"hotloop timestamp-only: cnfdf18 ClusterServiceVersion openshift-storage/ocs-operator.v4.6.2",
}

func checkHotLoop(t *testing.T, a answers) {
	for cluster, other := range map[string]string{"zero": "cnfdf18", "cnfdf18": "zero"} {
		found := a.only(t, finding.HotLoop, cluster, "ClusterServiceVersion "+storageNamespace+"/"+storageCSV)
		require.NotNil(t, found.Loop)
		assert.Equal(t, []string{"status.lastUpdateTime"}, found.Loop.Paths)
		assert.Equal(t, "olm", found.Loop.Writer)
		original := "cluster = '" + cluster + "' AND kind = 'ClusterServiceVersion' AND namespace = '" + storageNamespace + "'"
		assert.EqualValues(t, a.count(t, "changes WHERE "+original+" AND paths = ['status.lastUpdateTime'] AND precision != 'interval'"),
			found.Loop.Writes)
		assert.InEpsilon(t, float64(found.Loop.Writes)/found.DurationSeconds, found.Loop.WritesPerSecond, 0.1)
		installed := a.when(t, original+" AND has(paths, 'status.phase')")
		assert.True(t, found.Start.After(installed), "the install's burst is no part of the loop")
		for _, namespace := range copyNamespaces {
			assert.Contains(t, related(found, csvs.name), cluster+" ClusterServiceVersion "+namespace+"/"+storageCSV)
		}
		assert.Equal(t, []string{other}, found.Loop.Shared.Names)
		assert.Equal(t, []string{"hub"}, found.Loop.Spared.Names)
		require.NotNil(t, found.Loop.After)
		assert.Zero(t, found.Loop.After.Writes)
		assertTells(t, a.why(t, "clusterserviceversion/"+storageCSV, "-n", storageNamespace, "--cluster", cluster),
			`^HOT LOOP`, `status.lastUpdateTime`, `2 copies`, other, `\bhub\b`, `Before .* times a \w+\. After: 0 writes`)
	}
}

func checkQuietInstall(t *testing.T, a answers) {
	assert.Greater(t, a.count(t, "changes WHERE cluster = 'hub' AND kind = 'ClusterServiceVersion' AND namespace = '"+storageNamespace+"'"),
		requirements)
	assertTells(t, a.why(t, "clusterserviceversion/"+storageCSV, "-n", storageNamespace, "--cluster", "hub"), `^NO FINDING`)
}
