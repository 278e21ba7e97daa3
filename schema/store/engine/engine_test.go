package engine

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheEngineKeepsToItsCapAndSyncsItsMerges(t *testing.T) {
	if _, err := FindLibrary(); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	e, err := OpenCapped(t.TempDir(), MinMemory)
	require.NoError(t, err)
	defer e.Close()

	_, err = e.run(statement{sql: "SELECT groupArray(toString(number)) FROM numbers(500000000)", format: "Null"})
	require.ErrorContains(t, err, "maximum: 1.00 GiB")
	setting, err := e.run(statement{
		sql: "SELECT value FROM system.merge_tree_settings WHERE name = 'min_rows_to_fsync_after_merge'", format: "RawBLOB",
	})
	require.NoError(t, err, "the next statement runs")
	require.Equal(t, "1", string(setting))
}
