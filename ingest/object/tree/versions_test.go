package tree

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/wI2L/jsondiff"
)

// vary returns a copy of a node in which about one part in six is new. From nil it makes a whole one.
func vary(random *rand.Rand, node any, depth int) any {
	keys := []string{"", "a", "b", `k:{"name":"c"}`, "größe", "<", "a/b~"}
	if node == nil || random.IntN(6) == 0 {
		node = []any{true, "a", `"\`, "", json.Number("1"), json.Number("2.5"), nil, Map{}, Map{}, []any{}}[random.IntN(7+min(depth, 1)*3)]
	}
	switch value := node.(type) {
	case Map:
		object := Map{}
		for _, key := range keys {
			if child, present := value[key]; present != (random.IntN(5) == 0) {
				object[key] = vary(random, child, max(depth-1, 0))
			}
		}
		return object
	case []any:
		items := []any{}
		for _, child := range append(value[:len(value):len(value)], nil, nil) {
			if random.IntN(3) > 0 {
				items = append(items, vary(random, child, max(depth-1, 0)))
			}
		}
		return items
	}
	return node
}

func TestComparingVersionsGivesWhatWholeTreesDo(t *testing.T) {
	random, before := rand.New(rand.NewPCG(1, 2)), Map{}
	for range 3000 {
		after := Map{"metadata": vary(random, before["metadata"], 4), "spec": before["spec"]}
		if random.IntN(2) == 0 {
			after["spec"] = vary(random, before["spec"], 4)
		}
		oldText, _ := Encode(before)
		newText, _ := Encode(after)
		decoded, err := DecodeBeside(oldText, after, newText)
		require.NoError(t, err)
		require.Equal(t, before, decoded)
		require.Equal(t, reflect.DeepEqual(before, after), Equal(decoded, after))

		want, _ := jsondiff.CompareWithoutMarshal(before, after)
		patch, _ := jsondiff.CompareWithoutMarshal(Differences(decoded, after))
		require.Equal(t, want.String(), patch.String())
		before = after
	}
}

func TestADamagedVersionIsRefused(t *testing.T) {
	for _, text := range []string{``, `{"a":tru}`, `[]`} {
		_, err := DecodeBeside([]byte(text), Map{"a": true}, []byte(`{"a":true}`))
		require.Error(t, err, text)
	}
}
