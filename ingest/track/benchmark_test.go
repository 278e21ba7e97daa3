package track

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/tree"
	"github.com/fleetline/fleetline/ingest/tree/treetest"
)

// BenchmarkUpdate decodes and records a status write to a Pod of 4 KB.
func BenchmarkUpdate(b *testing.B) {
	var containers, owned []string
	for i := range 6 {
		containers = append(containers, fmt.Sprintf(`{name: app-%d, image: "example.com/shop/app:1.%[1]d", args: [serve, --v=2],
			env: [{name: MODE, value: live}], resources: {requests: {cpu: 100m, memory: 64Mi}}, ports: [{containerPort: 8080, protocol: TCP}],
			volumeMounts: [{name: data, mountPath: /data}], terminationMessagePath: /dev/termination-log}`, i))
		owned = append(owned, fmt.Sprintf(`'k:{"name":"app-%d"}': {".": {}, "f:args": {}, "f:image": {}, "f:name": {}, "f:terminationMessagePath": {},
			"f:env": {'k:{"name":"MODE"}': {"f:name": {}, "f:value": {}}}, "f:resources": {"f:requests": {"f:cpu": {}, "f:memory": {}}}}`, i))
	}
	template := treetest.JSON(b, treetest.Parse(b, `
apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  uid: u1
  resourceVersion: VERSION
  labels: {app: web}
  managedFields:
  - {manager: creator, operation: Update, time: `+stamp(0)+`, fieldsV1: {"f:spec": {"f:containers": {`+strings.Join(owned, ",")+`}}}}
  - {manager: kubelet, operation: Update, time: NOW, fieldsV1: {"f:status": {"f:conditions": {'k:{"type":"Ready"}': {"f:lastProbeTime": {}}}}}}
spec: {containers: [`+strings.Join(containers, ",")+`]}
status: {phase: Running, conditions: [{type: Ready, status: "True", lastProbeTime: NOW}]}`))

	tracker := newTracker()
	b.SetBytes(int64(len(template)))
	b.ReportAllocs()
	sent := 0
	for version := 1; b.Loop(); version++ {
		now := second(float64(version))
		text := strings.ReplaceAll(strings.Replace(template, "VERSION", strconv.Itoa(version), 1), "NOW", now.Format(time.RFC3339))
		object, err := tree.Decode([]byte(text))
		require.NoError(b, err)
		batch, err := tracker.Observe(Sighting{Action: Modified, Object: object, At: now})
		require.NoError(b, err)
		sent += len(batch.Changes[0].Keyframe) + len(batch.Changes[0].Patch)
	}
	b.ReportMetric(float64(len(template)), "object-B")
	b.ReportMetric(float64(sent)/float64(b.N), "sent-B/op")
}
