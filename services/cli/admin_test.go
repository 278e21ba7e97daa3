package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/suite"
)

func TestEraseLeavesNoRowOfOneClusterAndEveryRowOfTheOthers(t *testing.T) {
	t.Parallel()
	dsn := storetest.DSN(t)
	const leaving = "it's-leaving"
	importIncident(t, "staying", "--clickhouse", dsn)
	importIncident(t, leaving, "--clickhouse", dsn)
	db := storetest.Connect(t, dsn)
	const others = "SELECT * FROM changes WHERE cluster = 'staying' ORDER BY ALL"
	kept := storetest.Rows(t, db, others)

	assertOneMessage(t, binary.Run(t, "erase", leaving, "--clickhouse", dsn), 2, "add --yes")
	assertOneMessage(t, binary.Command{Env: []string{"FLEETLINE_YES=true"}}.Run(t, "erase", leaving, "--clickhouse", dsn), 2, "add --yes")
	assertOneMessage(t, binary.Run(t, "erase", "mistyped", "--yes", "--clickhouse", dsn), 1, `nothing is stored of "mistyped"`)
	binary.Output(t, "erase", leaving, "--yes", "--clickhouse", dsn)

	for _, table := range storetest.Rows(t, db,
		"SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%MergeTree'") {
		assert.NotContains(t, strings.Join(storetest.Rows(t, db, "SELECT * FROM "+table), "\n"), "s-leaving", table)
	}
	assert.Equal(t, kept, storetest.Rows(t, db, others))
	assert.Len(t, findings(t, "--clickhouse", dsn), 3)
	require.Contains(t, importIncident(t, leaving, "--clickhouse", dsn), "6 findings")
}

func TestEraseAndBackupAreNotOnTheNetwork(t *testing.T) {
	t.Parallel()
	importIncident(t, "hub")
	serve := binary.Start(t, "serve")
	for _, path := range []string{"erase?cluster=hub", "backup?path=" + filepath.Join(t.TempDir(), "backup")} {
		response, err := http.Post(serve.URL+"/api/v1/admin/"+path, "", nil)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, http.StatusNotFound, response.StatusCode, path)
	}
	binary.Output(t, "erase", "hub", "--yes")
	assertOneMessage(t, binary.Run(t, "findings"), 3, "nothing is recorded")
}

func TestABackupOfARunningServiceRestoresWhole(t *testing.T) {
	suite.FullOnly(t, "it starts the engine many times")
	t.Parallel()
	dir := t.TempDir()
	backup, restored := filepath.Join(dir, "it's a backup"), filepath.Join(dir, "restored")
	assertOneMessage(t, binary.Run(t, "backup", backup), 1, "nothing is recorded")
	binary.Start(t, "serve")
	importIncident(t, "hub")
	binary.Output(t, "backup", backup)
	assertOneMessage(t, binary.Run(t, "backup", backup), 1, "exists already")

	whole, err := os.ReadFile(backup)
	require.NoError(t, err)
	for _, broken := range []string{"", "text", string(whole[:len(whole)/2])} {
		assertOneMessage(t, binary.Run(t, "restore", writeFile(t, "broken.tar", broken), "--data", restored), 1, "not a whole backup")
	}
	binary.Output(t, "restore", backup, "--data", restored)
	assertOneMessage(t, binary.Run(t, "restore", backup, "--data", restored), 1, "has records already")

	for _, question := range [][]string{
		{"findings", "-o", "json"}, {"history", "clock/c1"}, {"sql", "SELECT * FROM changes ORDER BY ALL"},
	} {
		assert.Equal(t, binary.Output(t, question...), binary.Output(t, append(question, "--data", restored)...))
	}
	require.Contains(t, importIncident(t, "edge", "--data", restored), "6 findings")
}

func TestANewerStoreIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	dsn := storetest.DSN(t)
	importIncident(t, "hub", "--clickhouse", dsn)
	db := storetest.Connect(t, dsn)
	require.NoError(t, db.Exec(t.Context(), "INSERT INTO schema_versions (version) SELECT 999", nil))
	const blocks = `SELECT table, max(max_block_number), (SELECT count() FROM system.mutations WHERE database = currentDatabase())
		FROM system.parts WHERE database = currentDatabase() AND active AND table != 'locks' GROUP BY table ORDER BY table`
	before := storetest.Rows(t, db, blocks)
	for _, command := range [][]string{{"sink"}, {"serve"}, {"findings"}, {"erase", "hub", "--yes"}} {
		assertOneMessage(t, binary.Run(t, append(command, "--clickhouse", dsn)...), 1, "schema version 999", "nothing was changed")
	}
	assert.Equal(t, before, storetest.Rows(t, db, blocks))
}

func TestSeveralServicesOfEachSortGiveOneAnswer(t *testing.T) {
	suite.FullOnly(t, "it starts many services")
	t.Parallel()
	nats, dsn := startNATS(t), storetest.DSN(t)
	var services []*binary.Process
	for _, command := range []string{"sink", "sink", "serve", "serve"} {
		services = append(services, binary.Command{}.Launch(t, command, "--nats", nats, "--clickhouse", dsn))
	}
	for _, service := range services {
		service.URL = service.AwaitLog(`http://\S+`)[0]
		service.AwaitReady()
	}
	first, second := services[2], services[3]
	require.Contains(t, importIncident(t, "a", "--server", first.URL), "3 findings")
	require.Contains(t, importIncident(t, "b", "--server", second.URL), "6 findings")
	require.Equal(t, findings(t, "--server", first.URL), findings(t, "--server", second.URL))
	services[0].Stop()
	first.Stop()
	require.Contains(t, importIncident(t, "c", "--server", second.URL), "9 findings")
}
