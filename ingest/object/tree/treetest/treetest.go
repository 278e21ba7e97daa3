// Package treetest lets tests write objects as YAML.
package treetest

import (
	"encoding/json"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/fleetline/fleetline/ingest/object/tree"
)

// Parse reads an object and applies merge patches to it, in order.
func Parse(t testing.TB, object string, patches ...string) tree.Map {
	t.Helper()
	text := toJSON(t, object)
	for _, patch := range patches {
		var err error
		text, err = jsonpatch.MergePatch(text, toJSON(t, patch))
		require.NoError(t, err)
	}
	parsed, err := tree.Decode(text)
	require.NoError(t, err)
	return parsed
}

// JSON encodes a value, with its keys sorted.
func JSON(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func toJSON(t testing.TB, text string) []byte {
	t.Helper()
	converted, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err)
	return converted
}
