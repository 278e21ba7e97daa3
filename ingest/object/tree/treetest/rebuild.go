package treetest

import (
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// Rebuild returns the whole object for each of one object's changes, which are in order.
func Rebuild(t testing.TB, changes []record.Change) []tree.Map {
	t.Helper()
	bodies := map[string][]byte{}
	var objects []tree.Map
	for _, change := range changes {
		body := []byte(change.Keyframe)
		if body == nil {
			require.Contains(t, bodies, change.Previous, "the base of version %s", change.ResourceVersion)
			patch, err := jsonpatch.DecodePatch(change.Patch)
			require.NoError(t, err)
			body, err = patch.Apply(bodies[change.Previous])
			require.NoError(t, err, "%s on %s", change.Patch, bodies[change.Previous])
		}
		bodies[change.ResourceVersion] = body
		object, err := tree.Decode(body)
		require.NoError(t, err)
		objects = append(objects, object)
	}
	return objects
}
