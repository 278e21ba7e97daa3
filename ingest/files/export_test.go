package files

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/object/tree/treetest"
	"github.com/fleetline/fleetline/schema/record"
)

// export gives each cluster the same records, and returns the lines.
func export(t *testing.T, records record.Batch, clusters ...string) []string {
	lines := []string{
		treetest.JSON(t, record.ExportHeader{Fleetline: record.ExportMark, Version: record.ExportVersion, Clusters: clusters}),
	}
	for _, cluster := range clusters {
		lines = append(lines, treetest.JSON(t, record.ExportLine{Cluster: cluster, Batch: records}))
	}
	return append(lines, treetest.JSON(t, record.ExportLine{End: &record.ExportEnd{Records: len(clusters) * records.Len()}}))
}

func TestExports(t *testing.T) {
	records := mustRead(t, life, east)
	for name, c := range map[string]struct {
		lines    []string
		option   string
		clusters []string
	}{
		"keep their clusters":           {export(t, records, "a", "b"), "", []string{"a", "b"}},
		"of one cluster may be renamed": {export(t, records, "a"), "z", []string{"z"}},
		"of several are never merged":   {export(t, records, "a", "b"), "z", []string{"a", "b"}},
		"may be joined":                 {slices.Concat(export(t, records, "a"), export(t, records, "b")), "", []string{"a", "b"}},
	} {
		t.Run(name, func(t *testing.T) {
			clusters, summary, err := read(t, zipped(t, strings.Join(c.lines, "\n")), Options{Cluster: c.option})
			require.NoError(t, err)
			assert.Equal(t, []any{"export", c.clusters, 3 * len(c.clusters), second(1), second(3)}, outline(summary))
			for _, cluster := range c.clusters {
				assert.Equal(t, records, clusters[cluster])
			}
		})
	}
}

func TestJoinedExportsOfTwoClustersAreNotMergedUnderOneName(t *testing.T) {
	records := mustRead(t, life, east)
	clusters, _, err := read(t, strings.Join(slices.Concat(export(t, records, "a"), export(t, records, "b")), "\n"), east)
	assert.ErrorContains(t, err, "line 4: --cluster would merge")
	assert.Equal(t, records, clusters["east"])

	_, summary, err := read(t, strings.Join(slices.Concat(export(t, records, "a"), export(t, records, "a")), "\n"), east)
	require.NoError(t, err)
	assert.Equal(t, []string{"east"}, summary.Clusters)
}

func TestADamagedExportClaimsNoCoverage(t *testing.T) {
	lines := export(t, mustRead(t, life, east), "a", "b")
	whole := strings.Join(lines, "\n")
	for want, text := range map[string]string{
		"line 3: the export is cut short":                     strings.Join(lines[:3], "\n"),
		"line 3: the export should have 10 records and has 5": strings.Join([]string{lines[0], lines[1], lines[3]}, "\n"),
		"line 1: the export has format 3":                     strings.Replace(whole, `"version":1`, `"version":3`, 1),
		"line 1: this is not the first line":                  strings.Replace(whole, `"export"`, `"report"`, 1),
		"line 1: the cluster name is empty":                   strings.Replace(whole, `["a",`, `["","a",`, 1),
		`line 3: the cluster "c" is not in`:                   strings.Replace(whole, `"cluster":"b"`, `"cluster":"c"`, 1),
		"line 2: a change to":                                 strings.Replace(whole, `"op":"create"`, `"op":"make"`, 1),
		"line 2: this is not a line of an export":             strings.Replace(whole, `"op":"create"`, `"op":1`, 1),
	} {
		clusters, _, err := read(t, text, Options{})
		assert.ErrorContains(t, err, want)
		assert.Empty(t, slices.Concat(clusters["a"].Coverage, clusters["b"].Coverage), want)
	}
}

func TestALongHistoryOfCoverageIsEmittedInPieces(t *testing.T) {
	var records record.Batch
	for span := range 1000 {
		records.Coverage = append(records.Coverage,
			record.Coverage{Source: "s", Span: strconv.Itoa(span), Since: second(1), Until: second(2)})
	}
	spans := 0
	_, err := Read(strings.NewReader(strings.Join(export(t, records, "a"), "\n")), Options{}, func(_ string, piece record.Batch) error {
		assert.LessOrEqual(t, piece.Len(), 100)
		spans += piece.Len()
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, 1000, spans)
}
