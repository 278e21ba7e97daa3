package storetest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { Run(m) }

func TestNothingThatOneTestDoesReachesTheNext(t *testing.T) {
	for _, statement := range []string{
		"INSERT INTO change_records (cluster, kind, name, uid, op, owners) SELECT 'hub', 'Pod', 'p', 'u', 'create', '[]'",
		"DROP VIEW warnings", "ALTER TABLE keyframes ADD CONSTRAINT never CHECK 0",
		"INSERT INTO schema_versions (version) SELECT 999", "SELECT 1",
	} {
		t.Run(statement, func(t *testing.T) {
			db := Open(t)
			assert.Equal(t, []string{"0 0 1"}, Rows(t, db, `SELECT sumIf(total_rows, name NOT IN ('schema_versions', 'locks')),
				countIf(create_table_query LIKE '%CONSTRAINT%'), countIf(name = 'warnings')
				FROM system.tables WHERE database = currentDatabase()`))
			require.NoError(t, db.Exec(t.Context(), statement, nil))
		})
	}
}
