package diff

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/ingest/object/tree/treetest"
	"github.com/fleetline/fleetline/schema/record"
)

func TestCompare(t *testing.T) {
	const early, late = `"2026-03-02T10:00:00Z"`, `"2026-03-02T10:00:07Z"`
	for _, c := range []struct {
		name, before, after string
		class               record.Class
		paths               []string
	}{
		{"a spec field", `spec: {replicas: 1}`, `spec: {replicas: 2}`,
			record.ClassSpec, []string{"spec.replicas"}},
		{"data counts as spec", `data: {a: x}`, `data: {a: z}`,
			record.ClassSpec, []string{"data.a"}},
		{"spec outranks status", `{spec: {a: 1}, status: {a: 1}}`, `{spec: {a: 2}, status: {a: 2}}`,
			record.ClassSpec, []string{"spec.a", "status.a"}},
		{"a new map by its leaves", `{}`, `status: {phase: Ready, usage: {cpu: 1}}`,
			record.ClassStatus, []string{"status.phase", "status.usage.cpu"}},
		{"a key with dots", `metadata: {labels: {}}`, `metadata: {labels: {app.kubernetes.io/name: web}}`,
			record.ClassMetadata, []string{`metadata.labels["app.kubernetes.io/name"]`}},
		{"integers that a float would merge", `spec: {id: 9007199254740992}`, `spec: {id: 9007199254740993}`,
			record.ClassSpec, []string{"spec.id"}},

		{"an item by type", `status: {conditions: [{type: A, status: "True"}, {type: Ready, status: "True"}]}`,
			`status: {conditions: [{type: A, status: "True"}, {type: Ready, status: "False"}]}`,
			record.ClassStatus, []string{"status.conditions[type=Ready].status"}},
		{"an item put in front leaves the others alone", `spec: {containers: [{name: app}]}`,
			`spec: {containers: [{name: proxy}, {name: app}]}`,
			record.ClassSpec, []string{"spec.containers[name=proxy]"}},
		{"an item taken out", `spec: {ports: [{port: 80}, {port: 443}]}`, `spec: {ports: [{port: 443}]}`,
			record.ClassSpec, []string{"spec.ports[port=80]"}},
		{"a repeated name is no key", `spec: {mounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]}`,
			`spec: {mounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b, readOnly: true}]}`,
			record.ClassSpec, []string{"spec.mounts[mountPath=/b].readOnly"}},
		{"items without a key by place", `spec: {rules: [{host: a}, {host: b}]}`, `spec: {rules: [{host: a}, {host: c}]}`,
			record.ClassSpec, []string{"spec.rules[1].host"}},
		{"a list of texts as a whole", `metadata: {finalizers: [a]}`, `metadata: {finalizers: [a, b]}`,
			record.ClassMetadata, []string{"metadata.finalizers"}},
		{"a null item", `spec: {slots: [1]}`, `spec: {slots: [1, null]}`,
			record.ClassSpec, []string{"spec.slots"}},

		{"keyed items reordered", `status: {conditions: [{type: A}, {type: B}]}`, `status: {conditions: [{type: B}, {type: A}]}`,
			record.ClassOrder, []string{"status.conditions"}},
		{"texts reordered", `status: {zones: [a, b]}`, `status: {zones: [b, a]}`,
			record.ClassOrder, []string{"status.zones"}},
		{"items without a key reordered and stamped", `status: {peers: [{host: a, at: ` + early + `}, {host: b, at: ` + early + `}]}`,
			`status: {peers: [{host: b, at: ` + late + `}, {host: a, at: ` + late + `}]}`,
			record.ClassOrder, []string{"status.peers"}},

		{"a timestamp, with the bookkeeping that comes with it",
			`{metadata: {resourceVersion: "1", generation: 1, managedFields: [{time: ` + early +
				`}]}, status: {lastUpdateTime: ` + early + `}}`,
			`{metadata: {resourceVersion: "2", generation: 2, managedFields: [{time: ` + late +
				`}]}, status: {lastUpdateTime: ` + late + `}}`,
			record.ClassTimestamps, []string{"status.lastUpdateTime"}},
		{"a timestamp in a condition", `status: {conditions: [{type: Ready, lastTransitionTime: ` + early + `}]}`,
			`status: {conditions: [{type: Ready, lastTransitionTime: ` + late + `}]}`,
			record.ClassTimestamps, []string{"status.conditions[type=Ready].lastTransitionTime"}},
		{"a timestamp in an item without a key", `status: {peers: [{host: a, at: ` + early + `}]}`,
			`status: {peers: [{host: a, at: ` + late + `}]}`,
			record.ClassTimestamps, []string{"status.peers[0].at"}},
		{"a list of timestamps", `status: {checks: [` + early + `]}`, `status: {checks: [` + late + `]}`,
			record.ClassTimestamps, []string{"status.checks[0]"}},
		{"Go's time in a message", `status: {message: "synced at 2026-03-02 10:00:00.5 +0000 UTC m=+1.5"}`,
			`status: {message: "synced at 2026-03-02 10:00:07.25 +0000 UTC m=+8.25"}`,
			record.ClassTimestamps, []string{"status.message"}},
		{"Unix time in a field named for time", `status: {observedAt: 1772445600}`, `status: {observedAt: 1772445607}`,
			record.ClassTimestamps, []string{"status.observedAt"}},
		{"a count that looks like Unix time", `status: {bytes: 1772445600}`, `status: {bytes: 1772445607}`,
			record.ClassStatus, []string{"status.bytes"}},
		{"progress beside a timestamp", `status: {done: 1, time: ` + early + `}`, `status: {done: 2, time: ` + late + `}`,
			record.ClassStatus, []string{"status.done", "status.time"}},
		{"a first timestamp is news", `status: {}`, `status: {completionTime: ` + late + `}`,
			record.ClassStatus, []string{"status.completionTime"}},
		{"a deletion that moves is news", `metadata: {deletionTimestamp: ` + late + `}`, `metadata: {deletionTimestamp: ` + early + `}`,
			record.ClassMetadata, []string{"metadata.deletionTimestamp"}},

		{"a first apply of unchanged values", `metadata: {managedFields: [{manager: a}]}`,
			`metadata: {managedFields: [{manager: a}, {manager: b}]}`,
			record.ClassMetadata, []string{"metadata.managedFields"}},
		{"generation alone", `metadata: {generation: 1}`, `metadata: {generation: 2}`,
			record.ClassMetadata, []string{"metadata.generation"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, after := treetest.Parse(t, c.before), treetest.Parse(t, c.after)
			result := Compare(before, after)
			assert.Equal(t, c.class, result.Class)
			assert.Equal(t, c.paths, result.Paths)
			assert.Equal(t, treetest.Parse(t, c.after), after, "the object is left as it was")
			if c.class.Meaningless() {
				assert.Equal(t, ContentHash(before), ContentHash(after))
			} else if c.class != record.ClassMetadata {
				assert.NotEqual(t, ContentHash(before), ContentHash(after))
			}
		})
	}
}

func TestPathsAreBoundedButTheClassSeesThemAll(t *testing.T) {
	labels := tree.Map{}
	for i := range 2 * maxPaths {
		labels[strconv.Itoa(i)] = "x"
	}
	result := Compare(tree.Map{}, tree.Map{"metadata": tree.Map{"labels": labels}, "spec": "new"})
	assert.Len(t, result.Paths, maxPaths)
	assert.Equal(t, record.ClassSpec, result.Class)
}

func TestContentHashTellsMeaningsApart(t *testing.T) {
	seen := map[uint64]string{}
	for _, object := range []string{
		`spec: {a: x, b: z}`, `spec: {a: z, b: x}`, `status: {a: x, b: z}`, `spec: {a: {b: x}}`, `spec: {b: {a: x}}`,
		`spec: [x]`, `spec: [x, x]`, `spec: [x, x, x]`, `spec: x`,
		`spec: [{name: a, v: 1}, {name: b, v: 2}]`, `spec: [{name: a, v: 2}, {name: b, v: 1}]`,
		`{}`, `metadata: {labels: {a: x}}`, `metadata: {deletionTimestamp: "2026-03-02T10:00:00Z"}`,
	} {
		hash := ContentHash(treetest.Parse(t, object))
		assert.Empty(t, seen[hash], "collides with %s", object)
		seen[hash] = object
	}
}
