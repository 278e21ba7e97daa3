package live

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetline/fleetline/tests/support/binary"
)

// BenchmarkEvidenceToAnswer measures from the write, or the instant, that completes the evidence to the answer in the API.
func BenchmarkEvidenceToAnswer(b *testing.B) {
	const stallAfter = 3 * time.Second
	up, hub, edge := startFleet(b, "--stall-after", stallAfter.String())
	onHub, onEdge := hub.As(b, "controller"), edge.As(b, "controller")
	delays := map[string][]float64{}
	for i := 0; b.Loop(); i++ {
		name := fmt.Sprintf("name: object-%d, namespace: default", i)
		measure := func(what string, since time.Time, path, answer string) {
			eventually(b, func(c *assert.CollectT) {
				_, body := up.Get(path)
				assert.True(c, strings.Contains(body, answer))
			})
			delays[what] = append(delays[what], time.Since(since).Seconds())
		}

		owner := create(onHub, example, "Database", name+", finalizers: [example.com/a, example.com/b]")
		child := create(onHub, "v1", "ConfigMap", name+", "+ownedBy(owner))
		asked := time.Now()
		onHub.Delete(owner)
		onHub.Delete(child)
		written := time.Now()
		child = create(onHub, "v1", "ConfigMap", name+", "+ownedBy(owner))
		measure("race", written, "/api/v1/findings?type=race", string(child.GetUID()))
		measure("stall", asked.Add(stallAfter), "/api/v1/findings?type=stall", string(owner.GetUID()))
		written = time.Now()
		setFinalizers(onHub, owner, "")
		measure("deletion", written, "/api/v1/deletions", fmt.Sprintf(`"uid":%q},"state":"gone"`, owner.GetUID()))

		looping := create(onEdge, example, "Installation", name)
		for range 31 {
			written = time.Now()
			onEdge.PatchStatus(looping, fmt.Sprintf("status: {lastUpdateTime: %q}", written.Format(time.RFC3339Nano)))
		}
		measure("hotloop", written, "/api/v1/findings?type=hotloop", string(looping.GetUID()))
	}
	for what, seconds := range delays {
		slices.Sort(seconds)
		b.ReportMetric(seconds[len(seconds)/2], what+"-median-s")
		b.ReportMetric(seconds[len(seconds)-1], what+"-max-s")
	}
	assert.NotEmpty(b, binary.Output(b, "findings"))
}
