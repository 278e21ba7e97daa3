package track

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/ingest/object/tree/treetest"
	"github.com/fleetline/fleetline/schema/record"
)

// Keys and values that JSON Pointer, patch libraries or floats tend to get wrong.
var (
	awkwardKeys   = []string{"name", "type", "", "a/b", "~", "~1", "-", "0", "a.b", `"`, "ü", "<"}
	awkwardValues = []any{nil, true, false, "", "x", "<&>", "2026-03-02T10:00:00Z", "2026-03-02T10:00:01Z",
		json.Number("0"), json.Number("1.0"), json.Number("1"), json.Number("9007199254740992"), json.Number("9007199254740993")}
)

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

// mutate changes one place in or under node.
func mutate(random *rand.Rand, node any) any {
	const replaceOneIn = 12
	switch value := node.(type) {
	case tree.Map:
		key := pick(random, awkwardKeys)
		if random.IntN(replaceOneIn) == 0 {
			delete(value, key)
		} else {
			value[key] = mutate(random, value[key])
		}
	case []any:
		switch i := random.IntN(len(value) + 1); {
		case i == len(value):
			node = slices.Insert(value, random.IntN(i+1), mutate(random, nil))
		case random.IntN(4) == 0:
			node = slices.Delete(value, i, i+1)
		case random.IntN(4) == 0:
			slices.Reverse(value)
		default:
			value[i] = mutate(random, value[i])
		}
	default:
		return pick(random, []any{pick(random, awkwardValues), pick(random, awkwardValues), tree.Map{}, []any{}})
	}
	if random.IntN(replaceOneIn*replaceOneIn) == 0 {
		return pick(random, awkwardValues)
	}
	return node
}

func TestEveryVersionRebuilds(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		tracker, object := newTracker(), widget(t, 0)
		var held []string
		var changes []record.Change
		patches := 0
		for version := 1; version <= 150; version++ {
			for range 1 + random.IntN(8) {
				object["status"] = mutate(random, object["status"])
			}
			tree.Get[tree.Map](object, "metadata")["resourceVersion"] = strconv.Itoa(version)
			held = append(held, treetest.JSON(t, object))
			sighted, err := tree.Decode([]byte(held[version-1]))
			require.NoError(t, err)
			c := change(t, tracker, Sighting{Action: Modified, Object: sighted})
			if c.Patch != nil {
				patches++
			}
			if version > 1 && c.Class.Meaningless() {
				require.Equal(t, changes[version-2].ContentHash, c.ContentHash, "seed %d, version %d", seed, version)
			}
			changes = append(changes, c)
		}
		for i, rebuilt := range treetest.Rebuild(t, changes) {
			require.Equal(t, held[i], treetest.JSON(t, rebuilt), "seed %d", seed)
		}
		assert.Greater(t, patches, 75, "seed %d", seed)
	}
}
