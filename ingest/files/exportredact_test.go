package files

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/object/diff"
	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/ingest/object/tree/treetest"
	"github.com/fleetline/fleetline/schema/record"
)

func TestAnExportLoadsWholeUnlessItIsToBeRedacted(t *testing.T) {
	version := func(n int) tree.Map {
		return treetest.Parse(t, fmt.Sprintf(`{kind: HelmRelease, metadata: {name: shop, uid: u, resourceVersion: "%d"},
			spec: {values: {replicas: %[1]d, logins: [{id: CANARY, motto: CANARY%[1]d}]}}}`, n))
	}
	var stored record.Batch
	// Version 103 has lost its base.
	for _, n := range []int{98, 99, 100, 101, 103} {
		change := record.Change{Ref: track.RefOf(version(n)), ResourceVersion: fmt.Sprint(n), Op: record.OpUpdate, Source: "old",
			Time: second(1), Precision: record.Exact}
		if result := diff.Compare(version(n-1), version(n)); n == 98 {
			change.Keyframe = []byte(treetest.JSON(t, version(n)))
		} else {
			change.Previous, change.Class, change.Paths = fmt.Sprint(n-1), result.Class, result.Paths
			change.Patch, _ = track.Patch(version(n-1), version(n))
		}
		stored.Changes = append(stored.Changes, change)
	}
	stored.Events = []record.Event{{Name: "e", UID: "e", ResourceVersion: "1", Message: "psk=CANARY", First: second(1), Last: second(1)}}
	// An export orders versions as text.
	slices.SortFunc(stored.Changes, func(a, b record.Change) int { return cmp.Compare(a.ResourceVersion, b.ResourceVersion) })
	file := strings.Join(export(t, stored, "east"), "\n")
	assert.Equal(t, treetest.JSON(t, stored), treetest.JSON(t, mustRead(t, file, east)))

	options := east
	options.RedactExports = true
	redacted := mustRead(t, file, options)
	assert.NotContains(t, treetest.JSON(t, redacted), "CANARY")
	require.Len(t, redacted.Changes, 5)
	require.NoError(t, redacted.Validate())
	for i, object := range treetest.Rebuild(t, redacted.Changes[:4]) {
		want := version(98 + i)
		options.redactor("east").Object(want)
		assert.Equal(t, want, object)
		assert.Equal(t, i > 0, redacted.Changes[i].Keyframe == nil, "a patch stays a patch")
	}
	assert.Contains(t, redacted.Changes[1].Paths, "spec.values.replicas")
}
