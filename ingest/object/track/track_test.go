package track

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/object/redact"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/ingest/object/tree/treetest"
	"github.com/fleetline/fleetline/schema/record"
)

// started is a Monday, half a second past ten.
var started = time.Date(2026, 3, 2, 10, 0, 0, 5e8, time.UTC)

// second counts from ten o'clock.
func second(n float64) time.Time {
	return started.Truncate(time.Second).Add(time.Duration(n * float64(time.Second)))
}

func stamp(n float64) string { return `"` + second(n).Format(time.RFC3339) + `"` }

func newTracker() *Tracker {
	return New("test", started, redact.New([]byte("0123456789abcdef"), "east"))
}

// widget is an hour old, and large enough for a patch to pay.
func widget(t testing.TB, version int, patches ...string) tree.Map {
	return treetest.Parse(t, fmt.Sprintf(`{apiVersion: example.com/v1, kind: Widget, spec: {filler: %s},
		metadata: {name: w, namespace: shop, uid: u1, resourceVersion: "%d", creationTimestamp: %s}}`,
		strings.Repeat("x", 400), version, stamp(-3600)), patches...)
}

func observe(t *testing.T, tracker *Tracker, s Sighting) record.Batch {
	t.Helper()
	if s.At.IsZero() {
		s.At = second(60)
	}
	batch, err := tracker.Observe(s)
	require.NoError(t, err)
	require.NoError(t, batch.Validate())
	return batch
}

func change(t *testing.T, tracker *Tracker, s Sighting) record.Change {
	t.Helper()
	changes := observe(t, tracker, s).Changes
	require.Len(t, changes, 1)
	return changes[0]
}

func TestAChangeDescribesItsVersion(t *testing.T) {
	c := change(t, newTracker(), Sighting{Action: Listed, Object: widget(t, 7, `
metadata:
  generation: 3
  deletionTimestamp: `+stamp(80)+`
  deletionGracePeriodSeconds: 30
  labels: {app: shop}
  finalizers: [example.com/a, foregroundDeletion]
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u0, blockOwnerDeletion: true}]
  managedFields: [{manager: operator, fieldsV1: {"f:metadata": {"f:finalizers": {'v:"example.com/a"': {}}}}}]`)})

	assert.Equal(t, record.Ref{Group: "example.com", Kind: "Widget", Namespace: "shop", Name: "w", UID: "u1"}, c.Ref)
	assert.Equal(t, "7", c.ResourceVersion)
	assert.Equal(t, int64(3), c.Generation)
	assert.Equal(t, second(80), c.DeletionTimestamp, "a Pod's lies in the future, and is kept as it is")
	assert.Equal(t, int64(30), c.GraceSeconds)
	assert.Equal(t, map[string]string{"app": "shop"}, c.Labels)
	assert.Equal(t, []string{"operator", ""}, c.FinalizerManagers)
	assert.Equal(t, []record.Owner{{Group: "apps", Kind: "Deployment", Name: "web", UID: "u0", Blocks: true}}, c.Owners)
}

func TestAFirstSightingIsDated(t *testing.T) {
	for _, c := range []struct {
		name         string
		sighting     Sighting
		created      float64
		op           record.Op
		precision    record.Precision
		at, earliest time.Time
	}{
		{
			"listed, and older than the recording", Sighting{Action: Listed, At: second(1)}, -3600,
			record.OpBaseline, record.Interval, second(1), second(-3600),
		},
		{
			"an old object at the start of a stream", Sighting{Action: Added, At: second(1)}, -3600,
			record.OpBaseline, record.Interval, second(1), second(-3600),
		},
		{
			"added on an unbroken watch", Sighting{Action: Added, At: second(20.75)}, 20, record.OpCreate,
			record.Exact, second(20.75), time.Time{},
		},
		{
			"added long after it was made", Sighting{Action: Added, At: second(40)}, 20, record.OpCreate,
			record.Second, second(20), time.Time{},
		},
		{
			"added during a break", Sighting{Action: Added, At: second(21), NotBefore: second(19)}, 20,
			record.OpCreate, record.Second, second(20), time.Time{},
		},
		{
			"added during a break in the first second", Sighting{Action: Added, At: second(5), NotBefore: second(0.75)},
			0, record.OpCreate, record.Second, second(0), time.Time{},
		},
		{
			"made during a gap", Sighting{Action: Listed, At: second(40), NotBefore: second(10)}, 20,
			record.OpCreate, record.Interval, second(40), second(20),
		},
		{
			"made by a clock that is ahead", Sighting{Action: Listed, At: second(19.5)}, 20, record.OpCreate,
			record.Interval, second(19.5), second(19.5),
		},
		{
			"modified in a stream that began late", Sighting{Action: Modified, At: second(5)}, -3600,
			record.OpUpdate, record.Exact, second(5), time.Time{},
		},
		{
			"deleted with no deletionTimestamp", Sighting{Action: Deleted, At: second(5)}, -3600,
			record.OpDelete, record.Exact, second(5), time.Time{},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.sighting.Object = widget(t, 1, `metadata: {creationTimestamp: `+stamp(c.created)+`}`)
			got := change(t, newTracker(), c.sighting)
			assert.Equal(t, []any{c.op, c.precision, c.at, c.earliest}, []any{got.Op, got.Precision, got.Time, got.Earliest})
			assert.NotEmpty(t, got.Keyframe)
		})
	}
}

func TestALateUpdateTakesItsWritersTime(t *testing.T) {
	write := func(version int, at float64) tree.Map {
		return widget(t, version, fmt.Sprintf(`{status: {step: %d}, metadata: {managedFields: [
			{manager: operator, time: %s, fieldsV1: {"f:status": {"f:step": {}}}}]}}`, version, stamp(at)))
	}
	tracker := newTracker()
	dated := func(s Sighting) []any {
		c := change(t, tracker, s)
		return []any{c.Actor, c.Precision, c.Time}
	}
	observe(t, tracker, Sighting{Action: Listed, Object: write(1, 1)})
	assert.Equal(t, []any{"operator", record.Exact, second(2.5)}, dated(Sighting{Action: Modified, Object: write(2, 2), At: second(2.5)}))
	assert.Equal(t, []any{"operator", record.Second, second(5)},
		dated(Sighting{Action: Modified, Object: write(3, 5), At: second(9), NotBefore: second(3)}))
	assert.Equal(t, []any{"operator", record.Interval, second(9)},
		dated(Sighting{Action: Modified, Object: write(4, 5), At: second(9), NotBefore: second(3)}))
	assert.Equal(t, []any{"operator", record.Second, second(10)}, dated(Sighting{Action: Modified, Object: write(5, 10), At: second(50)}))
	assert.Equal(t, []any{"", record.Interval, second(99)},
		dated(Sighting{Action: Listed, Object: write(9, 60), At: second(99), NotBefore: second(55)}),
		"a list may fold several writes into one")
}

func TestKeyframes(t *testing.T) {
	step := func(version int) tree.Map {
		return widget(t, version, fmt.Sprintf(`status: {step: %d, twice: %d}`, version, 2*version))
	}
	t.Run("after a hundred patches", func(t *testing.T) {
		tracker := newTracker()
		var whole []int
		for version := 1; version <= 2*MaxPatches+10; version++ {
			c := change(t, tracker, Sighting{Action: Modified, Object: step(version)})
			require.NotEqual(t, c.Keyframe == nil, c.Patch == nil)
			if c.Keyframe != nil {
				whole = append(whole, version)
			}
		}
		assert.Equal(t, []int{1, 102, 203}, whole)
	})
	t.Run("first in each week, and still compared", func(t *testing.T) {
		tracker := newTracker()
		monday := record.Week(started).AddDate(0, 0, 7)
		observe(t, tracker, Sighting{Action: Modified, Object: step(1)})
		assert.Nil(t, change(t, tracker, Sighting{Action: Modified, Object: step(2), At: monday.Add(-time.Microsecond)}).Keyframe)
		first := change(t, tracker, Sighting{Action: Modified, Object: step(3), At: monday})
		assert.NotNil(t, first.Keyframe)
		assert.Equal(t, []string{"status.step", "status.twice"}, first.Paths)
		assert.Nil(t, change(t, tracker, Sighting{Action: Modified, Object: step(4), At: monday.Add(time.Hour)}).Keyframe)
	})
	t.Run("after a baseline, beside the patch", func(t *testing.T) {
		tracker := newTracker()
		observe(t, tracker, Sighting{Action: Listed, Object: step(1)})
		next := change(t, tracker, Sighting{Action: Modified, Object: step(2)})
		assert.NotNil(t, next.Keyframe)
		assert.NotNil(t, next.Patch)
		assert.Nil(t, change(t, tracker, Sighting{Action: Modified, Object: step(3)}).Keyframe)
	})
	t.Run("when the API version changes, which is no change of fields", func(t *testing.T) {
		tracker := newTracker()
		observe(t, tracker, Sighting{Action: Listed, Object: step(1)})
		c := change(t, tracker, Sighting{Action: Modified, Object: widget(t, 2, `apiVersion: example.com/v2`)})
		assert.NotNil(t, c.Keyframe)
		assert.Empty(t, c.Paths)
	})
	t.Run("for an old version, which does not become the base", func(t *testing.T) {
		tracker := newTracker()
		observe(t, tracker, Sighting{Action: Listed, Object: step(10)})
		assert.NotNil(t, change(t, tracker, Sighting{Action: Modified, Object: step(9)}).Keyframe)
		assert.Equal(t, "10", change(t, tracker, Sighting{Action: Modified, Object: step(11)}).Previous)
	})
}

func TestAPatchHoldsOnlyWhatChanged(t *testing.T) {
	tracker := newTracker()
	observe(t, tracker, Sighting{Action: Listed, Object: widget(t, 1, `spec: {a: 1, b: 1}`)})
	assert.JSONEq(t, `[{"op":"replace","path":"/metadata/resourceVersion","value":"2"},
		{"op":"replace","path":"/spec/a","value":2}, {"op":"replace","path":"/spec/b","value":2}]`,
		string(change(t, tracker, Sighting{Action: Modified, Object: widget(t, 2, `spec: {a: 2, b: 2}`)}).Patch))
}

func TestTheLastFinalizerGoesWithTheObject(t *testing.T) {
	tracker := newTracker()
	deleting := `metadata: {deletionTimestamp: ` + stamp(10) + `}`
	observe(t, tracker, Sighting{Action: Listed, Object: widget(t, 1, `metadata: {finalizers: [a]}`)})

	added := change(t, tracker, Sighting{Action: Modified, Object: widget(t, 2, `metadata: {finalizers: [a, b]}`)})
	assert.Equal(t, []string{"b"}, added.FinalizersAdded)
	removed := change(t, tracker, Sighting{Action: Modified, Object: widget(t, 3, deleting, `metadata: {finalizers: [b]}`)})
	assert.Equal(t, []string{"a"}, removed.FinalizersRemoved)
	gone := change(t, tracker, Sighting{Action: Deleted, Object: widget(t, 4, deleting, `metadata: {finalizers: [b]}`)})
	assert.Equal(t, []string{"b"}, gone.FinalizersRemoved)
	assert.Empty(t, gone.Actor)
	assert.Empty(t, tracker.objects)
}

func TestOnlyANamespaceIsHeldByItsSpec(t *testing.T) {
	const held = `{spec: {finalizers: [kubernetes]}, metadata: {finalizers: [a]}}`
	assert.Equal(t, []string{"a", "kubernetes"},
		change(t, newTracker(), Sighting{Action: Listed, Object: widget(t, 1, held, `{apiVersion: v1, kind: Namespace}`)}).Finalizers)
	assert.Equal(t, []string{"a"}, change(t, newTracker(), Sighting{Action: Listed, Object: widget(t, 1, held)}).Finalizers)
}

func TestARelistReportsOnlyWhatDiffers(t *testing.T) {
	tracker := newTracker()
	named := func(name, uid string, version int) tree.Map {
		return widget(t, version, fmt.Sprintf(`{metadata: {name: %s, uid: %s}, spec: {size: %d}}`, name, uid, version))
	}
	list := func(objects ...tree.Map) (seen []string) {
		collect := func(batch record.Batch) error {
			for _, c := range batch.Changes {
				seen = append(seen, fmt.Sprint(c.Op, " ", c.UID, " ", c.Precision))
				if c.Deleted() {
					assert.Equal(t, []time.Time{second(10), second(60)}, []time.Time{c.Earliest, c.Time})
				}
			}
			return batch.Validate()
		}
		tracker.BeginList()
		for _, object := range objects {
			require.NoError(t, collect(observe(t, tracker, Sighting{Action: Listed, Object: object, NotBefore: second(10)})))
		}
		require.NoError(t, tracker.EndList(second(10), second(60), collect))
		return seen
	}
	list(named("same", "same", 1), named("edited", "edited", 2), named("again", "old", 3))

	recreated := named("again", "new", 9)
	tree.Get[tree.Map](recreated, "metadata")["creationTimestamp"] = second(30).Format(time.RFC3339)
	assert.ElementsMatch(t, []string{"update edited interval", "create new interval", "delete old interval"},
		list(named("same", "same", 1), named("edited", "edited", 8), recreated))

	for range 255 {
		tracker.BeginList()
	}
	assert.Len(t, list(), 3, "however many lists failed in between")
}

func TestIdentityWithoutUIDOrVersionComesFromContent(t *testing.T) {
	const bare = `metadata: {uid: null, resourceVersion: null}`
	tracker := newTracker()
	first := change(t, tracker, Sighting{Action: Added, Object: widget(t, 0, bare)})
	assert.Empty(t, observe(t, tracker, Sighting{Action: Modified, Object: widget(t, 0, bare)}).Changes, "the same version again")

	next := change(t, tracker, Sighting{Action: Modified, Object: widget(t, 0, bare, `spec: {size: 2}`)})
	assert.Equal(t, first.UID, next.UID)
	assert.Equal(t, first.ResourceVersion, next.Previous)
	assert.NotEqual(t, first.ResourceVersion, next.ResourceVersion)
	assert.NotEqual(t, first.UID, change(t, tracker,
		Sighting{Action: Added, Object: widget(t, 0, bare, `metadata: {creationTimestamp: `+stamp(59)+`}`)}).UID)
}

func TestASecretsChangeShowsWithoutItsValue(t *testing.T) {
	tracker := newTracker()
	const secret = `{apiVersion: v1, kind: Secret}`
	first := change(t, tracker, Sighting{Action: Listed, Object: widget(t, 1, secret, `data: {pin: b2xkLXZhbHVl}`)})
	next := change(t, tracker, Sighting{Action: Modified, Object: widget(t, 2, secret, `data: {pin: bmV3LXZhbHVl}`)})
	assert.Equal(t, []string{"data.pin"}, next.Paths)
	assert.NotContains(t, treetest.JSON(t, []record.Change{first, next}), "LXZhbHVl")
}

func TestANamelessObjectIsRefused(t *testing.T) {
	_, err := newTracker().Observe(Sighting{Action: Added, Object: tree.Map{"kind": "Widget"}, At: started})
	assert.ErrorContains(t, err, "metadata.name")
}

type stateStore map[string][]byte

func (k stateStore) Keep(uid string, state []byte) { k[uid] = state }
func (k stateStore) Kept(uid string) []byte        { return k[uid] }

func TestAVersionWhoseBaseWasLostGoesOutWhole(t *testing.T) {
	tracker, kept := newTracker(), stateStore{}
	tracker.States = kept
	change(t, tracker, Sighting{Action: Listed, Object: widget(t, 1)})
	stale := kept["u1"]
	assert.NotNil(t, change(t, tracker, Sighting{Action: Modified, Object: widget(t, 2)}).Patch)
	for i, state := range [][]byte{stale, nil} {
		kept["u1"] = state
		c := change(t, tracker, Sighting{Action: Modified, Object: widget(t, 3+i)})
		assert.Empty(t, c.Previous)
		assert.NotNil(t, c.Keyframe)
	}
	assert.Equal(t, "4", change(t, tracker, Sighting{Action: Modified, Object: widget(t, 5)}).Previous)
}
