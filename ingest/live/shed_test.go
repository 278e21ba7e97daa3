package live

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

func countDrops(config *Config) (counts func() map[string]int) {
	var mu sync.Mutex
	drops := map[string]int{}
	config.Dropped = func(reason string) {
		mu.Lock()
		defer mu.Unlock()
		drops[reason]++
	}
	return func() map[string]int {
		mu.Lock()
		defer mu.Unlock()
		return maps.Clone(drops)
	}
}

func TestAFillingSpoolKeepsDeletionsLongestAndEndsInAGap(t *testing.T) {
	t.Parallel()
	plane := controlplane.Start(t, controlplane.Options{ModernEtcd: true, APIServerFlags: []string{controlplane.Anonymous}})
	client, config := plane.As(t, "user"), testConfig(t, plane.Admin, Rules{Include: []string{"configmaps", "leases"}})
	drops := countDrops(&config)
	r := start(t, config)
	const leases = "Lease.coordination.k8s.io"
	lease := client.Create(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: leader, namespace: default}}`)
	edited, first, second := client.Create(configMap("edited")), client.Create(configMap("first")), client.Create(configMap("second"))
	r.awaitChanges(lease, 1)
	r.awaitChanges(second, 1)
	awaitDrop := func(reason string) { r.await("a dropped "+reason, func() bool { return drops()[reason] > 0 }) }

	r.fill(0.75)
	client.Patch(lease, `spec: {renewTime: "2026-01-01T00:00:00.000000Z"}`)
	awaitDrop(DropHeartbeat)
	client.Patch(edited, `data: {step: "1"}`)
	r.awaitChanges(edited, 2)
	r.awaitUnwatched(leases, spoolFull)
	assert.Len(t, r.awaitCoverage("ConfigMap"), 1)

	r.fill(0.85)
	from := time.Now()
	client.Patch(edited, `data: {step: "2"}`)
	awaitDrop(DropUpdate)
	r.awaitChanges(client.Create(configMap("kept")), 1)

	r.fill(0.95)
	late := client.Create(configMap("late"))
	awaitDrop(DropCreation)
	client.Delete(first)
	assert.Equal(t, record.Exact, r.awaitChanges(first, 2)[1].Precision)

	r.fill(0.99)
	client.Delete(second)
	to := time.Now()
	awaitDrop(DropDeletion)
	assert.True(t, r.Shedding())

	r.fill(0)
	covered := r.awaitCoverage("ConfigMap")
	require.Len(t, covered, 2)
	assert.True(t, covered[0].Until.Before(from) && covered[1].Since.After(to), "the gap holds all that was left out")
	assert.Len(t, r.awaitCoverage(leases), 2)
	for object, count := range map[*controlplane.Object]int{edited: 3, late: 1, second: 2} {
		changes := r.changesOf(object)
		require.Len(t, changes, count)
		assert.NotEqual(t, record.Exact, changes[count-1].Precision)
		assertDated(t, changes[count-1], from, to)
	}
	assert.Equal(t, map[string]int{DropHeartbeat: 1, DropUpdate: 1, DropCreation: 1, DropDeletion: 1}, drops())
	assert.False(t, r.Shedding())
}

func TestAHotLoopKeepsItsCountButNotAllItsContent(t *testing.T) {
	t.Parallel()
	plane := modernEtcd.Plane(t)
	client, config := plane.As(t, "looper"), onlyConfigMaps(t, plane)
	config.LoopBudget = 1000
	drops := countDrops(&config)
	r := start(t, config)
	object, quiet := client.Create(configMap("loop")), client.Create(configMap("quiet"))
	const writes, size = 300, 4000
	for i := range writes {
		client.Patch(object, fmt.Sprintf(`metadata: {annotations: {step: "%d %s"}}`, i, strings.Repeat("x", size)))
	}
	client.Patch(quiet, `data: {step: "1"}`)
	assert.NotEmpty(t, r.awaitChanges(quiet, 2)[1].Patch, "another object does not pay for the loop")

	last := client.Get(object).GetResourceVersion()
	r.await("the last version, whole", func() bool {
		changes := r.changesOf(object)
		return changes[len(changes)-1].ResourceVersion == last && len(changes[len(changes)-1].Keyframe) > 0
	})
	versions, content := map[string]bool{}, 0
	for _, c := range r.changesOf(object)[1:] {
		versions[c.ResourceVersion], content = true, content+len(c.Patch)+len(c.Keyframe)
		assert.Equal(t, []any{"looper", record.Exact}, []any{c.Actor, c.Precision})
		assert.NotEmpty(t, c.Paths)
	}
	assert.Len(t, versions, writes)
	assert.Less(t, content, writes*size/2)
	assert.Greater(t, drops()[DropLoopContent], writes/2)
	assert.Len(t, r.awaitCoverage("ConfigMap"), 1, "no write was missed")
}
