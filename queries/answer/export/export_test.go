package export_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/answer/export"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestEverythingImportsToTheSameRecords(t *testing.T) {
	origin := stored(t, fleet())
	for _, pageSize := range []int{1, 3, 1000} {
		var file bytes.Buffer
		summary, err := export.WriteInPages(t.Context(), origin, &file, export.Selection{}, pageSize)
		require.NoError(t, err)
		require.Equal(t, export.Summary{
			Clusters: []string{"edge", "hub"}, Changes: 20, Events: 5, Since: second(0), Until: second(120),
		}, summary)

		copied := imported(t, file.Bytes())
		for _, table := range []string{
			"change_records", "milestones", "object_records", "links", "event_records", "coverage_records", "kind_names",
		} {
			query := "SELECT * FROM " + table + " FINAL"
			require.NotEmpty(t, storetest.Rows(t, origin, query))
			require.ElementsMatch(t, storetest.Rows(t, origin, query), storetest.Rows(t, copied, query),
				"%s in pages of %d", table, pageSize)
		}
		require.Equal(t, []string{"2", "8", "9", "10", "20", "50", "70", "100"}, rebuilt(t, copied, widget("hub", "held")))
	}
}

func TestMergesChangeNoByte(t *testing.T) {
	db := stored(t, fleet())
	selection := export.Selection{Since: second(30), Until: second(80)}
	before, _ := exported(t, db, selection)
	for _, table := range []string{"change_records", "milestones", "keyframes", "event_records", "coverage_records", "kind_names"} {
		require.NoError(t, db.Exec(t.Context(), "SYSTEM START MERGES "+table, nil))
		require.NoError(t, db.Exec(t.Context(), "OPTIMIZE TABLE "+table+" FINAL", nil))
	}
	after, _ := exported(t, db, selection)
	require.Equal(t, string(before), string(after))
}

func TestARangeBringsWhatWasThereWhenItBegan(t *testing.T) {
	origin := stored(t, fleet())
	for _, pageSize := range []int{2, 1000} {
		var file bytes.Buffer
		summary, err := export.WriteInPages(t.Context(), origin, &file, export.Selection{Since: second(40), Until: second(70)}, pageSize)
		require.NoError(t, err)
		require.Equal(t, []string{"hub"}, summary.Clusters)

		db := imported(t, file.Bytes())
		require.Equal(t, []string{"2", "9", "20", "50", "70"}, rebuilt(t, db, widget("hub", "held")))
		require.Equal(t, []string{"4", "6"}, rebuilt(t, db, widget("hub", "it's \\ quiet")))
		require.Equal(t, []string{"45", "46"}, rebuilt(t, db, widget("hub", "again")))
		require.Empty(t, rebuilt(t, db, widget("hub", "later")))
		require.Equal(t, []string{"8 ['metadata.deletionTimestamp'] spec"},
			storetest.Rows(t, db, "SELECT previous_version, paths, class FROM change_records FINAL WHERE resource_version = '9'"))
		require.Equal(t, []string{"late 20", "run 2", "run 9"},
			storetest.Rows(t, db,
				"SELECT splitByChar('~', source)[1], resource_version FROM milestones FINAL WHERE name = 'held' ORDER BY ALL"))
		require.Equal(t, []string{"55", "56", "57"}, storetest.Rows(t, db, "SELECT resource_version FROM event_records ORDER BY ALL"))
		require.Equal(t, []string{"2026-03-01 23:59:40.000000 2026-03-02 00:00:10.000000 false"},
			storetest.Rows(t, db, "SELECT DISTINCT since, until, excerpt FROM coverage_records"))
		require.Equal(t, []string{"again", "held", "it's \\ quiet"}, storetest.Rows(t, db, "SELECT name FROM objects ORDER BY name"))
	}
}

func TestAChangeNoticedAfterTheRangeIsNotPassedOffAsSilence(t *testing.T) {
	changes := deleted(life("w", "w-1", 1, 50))
	changes[1].Precision, changes[1].Earliest = record.Interval, second(20)
	db := stored(t, map[string]*record.Batch{"hub": {Changes: changes, Coverage: []record.Coverage{span("run", 0, 60)}}})
	for until, want := range map[int]int{20: 1, 30: 2} {
		_, summary := exported(t, db, export.Selection{Until: second(until)})
		require.Equal(t, want, summary.Changes)
	}
}

func TestTwoPartsDoNotVouchForEachOther(t *testing.T) {
	origin := stored(t, fleet())
	early, _ := exported(t, origin, export.Selection{Cluster: "hub", Until: second(5)})
	late, _ := exported(t, origin, export.Selection{Cluster: "hub", Since: second(40)})
	db := imported(t, early, late)

	covered, err := coverage.Load(t.Context(), db)
	require.NoError(t, err)
	require.Equal(t, []coverage.Interval{{Since: second(5), Until: second(40)}},
		covered["hub"].Gaps("Widget.example.com", second(0), second(120)))
	// Neither part holds this object's deletion.
	sawIt := storetest.Rows(t, db, "SELECT source FROM milestones WHERE uid = 'again-1'")
	require.Equal(t, second(5), covered["hub"].VouchedUntil(sawIt, "Widget.example.com", second(120)))
}

func TestEvidenceHoldsOnlyItsNames(t *testing.T) {
	again := widget("hub", "again")
	again.UID = "again-2"
	objects := []record.Key{widget("hub", "held"), again}
	// Enough names to need several parameters.
	for i := range 1500 {
		objects = append(objects, widget("hub", fmt.Sprint("blocker-", i)))
	}
	file, summary := exported(t, stored(t, fleet()), export.Selection{Objects: objects})
	require.Equal(t, []string{"hub"}, summary.Clusters)

	db := imported(t, file)
	require.Equal(t, []string{"hub again-1 2", "hub again-2 2", "hub held-1 8"},
		storetest.Rows(t, db, "SELECT cluster, uid, count() FROM changes GROUP BY ALL ORDER BY ALL"))
	require.Equal(t, []string{"15", "55", "57"}, storetest.Rows(t, db, "SELECT resource_version FROM event_records ORDER BY ALL"))
	require.Equal(t, []string{"true", "true"}, storetest.Rows(t, db, "SELECT excerpt FROM coverage_records"))
}

func TestNothingToExportWritesNothing(t *testing.T) {
	db := stored(t, fleet())
	for _, selection := range []export.Selection{
		{Cluster: "none"}, {Until: second(-1)}, {Since: second(121)}, {Since: second(20), Until: second(10)},
		{Objects: []record.Key{widget("hub", "none")}}, {Cluster: "edge", Objects: []record.Key{widget("hub", "held")}},
	} {
		var file bytes.Buffer
		_, err := export.Write(t.Context(), db, &file, selection)
		require.ErrorIs(t, err, export.ErrEmpty, "%+v", selection)
		require.Zero(t, file.Len())
	}
}

func TestABrokenChainGoesAsItIs(t *testing.T) {
	changes := slices.Delete(life("w", "w-1", 1, 2, 3), 1, 2)
	file, summary := exported(t, stored(t, map[string]*record.Batch{"hub": {Changes: changes}}), export.Selection{})
	require.Equal(t, 1, summary.Broken)
	db := imported(t, file)
	require.Equal(t, []string{"1", "3"}, storetest.Rows(t, db, "SELECT resource_version FROM changes ORDER BY ALL"))
	require.Equal(t, []string{"1"}, storetest.Rows(t, db, "SELECT resource_version FROM keyframes"))
}

func TestLinesStayShort(t *testing.T) {
	var batch record.Batch
	for i := range 12 {
		change := life(fmt.Sprint("big-", i), fmt.Sprint(i), 1)[0]
		change.Keyframe = fmt.Appendf(nil, `{"data":%q}`, strings.Repeat("x", 1500_000))
		wide := span(fmt.Sprint("run-", i), 0, 10)
		wide.Unwatched = map[string]string{"Secret": strings.Repeat("y", 400_000)}
		batch.Append(record.Batch{Changes: []record.Change{change}, Coverage: []record.Coverage{wide}})
	}
	file, _ := exported(t, stored(t, map[string]*record.Batch{"hub": &batch}), export.Selection{})
	for line := range bytes.Lines(file) {
		require.Less(t, len(line), 2<<20)
	}
	require.Equal(t, []string{"12"}, storetest.Rows(t, imported(t, file), "SELECT count() FROM keyframes"))
}

func TestAFailedWriteIsReported(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "export"))
	require.NoError(t, err)
	require.NoError(t, file.Close())
	_, err = export.Write(t.Context(), stored(t, fleet()), file, export.Selection{})
	require.ErrorIs(t, err, os.ErrClosed)
}
