package imports

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/analyser"
	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestAStoreFromBeforeImportsOpensWholeWithItsViewsAsTheyWere(t *testing.T) {
	db, ctx := storetest.Empty(t), t.Context()
	require.NoError(t, db.Migrate(ctx, store.Plain))
	for _, table := range storetest.Rows(t, db,
		"SELECT name FROM system.tables WHERE database = currentDatabase() AND name != 'schema_versions'") {
		require.NoError(t, db.Exec(ctx, "DROP TABLE "+table+" SYNC", nil))
	}
	migrations, err := store.Migrations(store.Plain)
	require.NoError(t, err)
	for _, statements := range append(migrations[:4:4], []string{
		"TRUNCATE TABLE schema_versions", "INSERT INTO schema_versions (version) SELECT 4",
		`INSERT INTO change_records (cluster, kind, name, uid, resource_version, op, precision, time, class, actor, owners)
			SELECT 'hub', 'Pod', 'old', 'u', '1', 'update', 'exact', '2019-01-01', 'timestamp-only', 'kubelet', '[]'`,
		"INSERT INTO event_records (cluster, uid, message, first_time, last_time) SELECT 'hub', 'e', " +
			"'managed cluster e1 is deleting', '2019-01-01', '2019-01-01'",
	}) {
		for _, statement := range statements {
			require.NoError(t, db.Exec(ctx, statement, nil))
		}
	}
	const columns = "SELECT table, position, name, " +
		"type FROM system.columns WHERE database = currentDatabase() AND table IN (SELECT name FROM system.tables WHERE engine = 'View')"
	before := storetest.Rows(t, db, columns)

	require.NoError(t, db.Migrate(ctx, store.Plain))
	require.NoError(t, analyser.New(db, analyser.Settings{}).Pass(ctx))
	for table := range strings.FieldsSeq("change_records event_records") {
		require.NoError(t, db.Exec(ctx, "OPTIMIZE TABLE "+table+" FINAL", nil))
	}
	after := storetest.Rows(t, db, columns)
	for _, column := range before {
		assert.Contains(t, after, column)
	}
	assert.Equal(t, []string{"old kubelet managedFields second true e1"}, storetest.Rows(t, db,
		"SELECT name, actor, actor_source, (SELECT precision FROM events), (SELECT meaningless FROM write_log), "+
			"(SELECT any(name) FROM mentions) FROM changes"))
}
