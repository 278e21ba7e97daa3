package adhoc_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/answer/adhoc"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestNothingOutsideTheDatabaseIsReadOrChanged(t *testing.T) {
	const content = "not-for-sql"
	db, other, dir := pods(t), pods(t), t.TempDir()
	private := filepath.Join(dir, "private.csv")
	require.NoError(t, os.WriteFile(private, []byte(content), 0o600))
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.Start()
	defer server.Close()
	fill := strings.NewReplacer("PRIVATE", private, "OUT.txt", filepath.Join(dir, "out.txt"), "ADDRESS",
		server.Listener.Addr().String(), "OTHER", other.Database())

	for reason, queries := range map[string][]string{
		"only SELECT": {
			"INSERT INTO kind_names VALUES ('a', 'b', 'c', [])", "INSERT INTO FUNCTION file('OUT.txt', CSV) SELECT 1",
			"TRUNCATE TABLE change_records", "DROP VIEW changes", "ALTER TABLE change_records DELETE WHERE 1",
			"CREATE TABLE made ENGINE = Memory AS SELECT 1",
			"SET readonly = 0", "USE OTHER", "SYSTEM STOP MERGES change_records", "SHOW DATABASES",
			"SHOW TABLES FROM OTHER", "SHOW TABLES INTO OUTFILE 'OUT.txt'",
			"DESCRIBE OTHER.changes", "DESCRIBE file('PRIVATE')", "DESCRIBE (SELECT file('PRIVATE'))",
			"DESCRIBE changes INTO OUTFILE 'OUT.txt'",
			"EXPLAIN QUERY TREE SELECT file('PRIVATE')",
		},
		"more than one statement": {"SELECT 1; SELECT 1 INTO OUTFILE 'OUT.txt'", "SHOW TABLES; TRUNCATE TABLE change_records"},
		"INTO OUTFILE":            {"SELECT 1 INTO OUTFILE 'OUT.txt'", "select 1 into /**/ outfile 'OUT.txt' truncate format CSV"},
		"FORMAT":                  {"SELECT 1 FORMAT CSV"},
		"WITH ROLLUP":             {"SELECT kind, count() FROM changes GROUP BY kind WITH TOTALS"},
		"SETTINGS": {
			"SELECT 1 SETTINGS max_execution_time = 0", "SELECT * FROM (SELECT 1 SETTINGS readonly = 0)",
			"SELECT 1 UNION ALL SELECT 2 SETTINGS max_memory_usage = 0",
			"SELECT * FROM numbers(1, SETTINGS max_threads = 9)",
		},
		"reaches beyond": {
			"SELECT file('PRIVATE')", "SELECT `file`('PRIVATE')", `SELECT "\x66ile" /**/ ('PRIVATE')`, "SELECT * FROM file('PRIVATE')",
			"SELECT arrayMap(file, ['PRIVATE'])", "SELECT * APPLY file FROM (SELECT 'PRIVATE')",
			"SELECT 1 ORDER BY 1 LIMIT length(file('PRIVATE'))",
			"SELECT * FROM numbers(length(file('PRIVATE')))", "SELECT count() OVER (PARTITION BY file('PRIVATE'))",
			"SELECT catboostEvaluate('PRIVATE', 1)", "SELECT hasColumnInTable('ADDRESS', 'a', 'b', 'c')",
			"SELECT joinGet('OTHER.changes', 'a', 1)",
			`SELECT structureToProtobufSchema('a String DEFAULT file(\'PRIVATE\')')`, "SELECT hostName()", "SELECT @@max_threads",
		},
		"APPLY": {"SELECT * APPLY toString FROM changes", "SELECT COLUMNS('name') APPLY (x -> x IN OTHER.changes) FROM changes"},
		"table function": {
			"SELECT * FROM url('http://ADDRESS/', CSV, 'a String')", "SELECT * FROM remote('ADDRESS', 'a', 'b')",
			"SELECT * FROM mysql('ADDRESS', 'a', 'b', 'c', 'd')",
			"SELECT * FROM executable('PRIVATE', CSV, 'a String')", "SELECT * FROM sqlite('OUT.txt', 'a')",
			"SELECT * FROM merge('OTHER', 'changes')",
			"SELECT * FROM eval('SELECT 1')", "SELECT * FROM view(SELECT 1)", "SELECT * FROM (EXPLAIN SELECT 1)",
			"SELECT 1 FROM changes JOIN url('http://ADDRESS/', CSV, 'a String') AS u ON 1",
			"SELECT 'a' IN url('http://ADDRESS/', CSV, 'a String')",
			"WITH url('http://ADDRESS/', CSV, 'a String') AS u SELECT 'a' IN u", "SELECT 'a' IN format(CSV, 'a')",
			"SELECT * FROM format('{}', 'a')",
		},
		"values must begin": {
			`SELECT * FROM values('a UInt8 DEFAULT file(\'PRIVATE\')', 1)`,
			`SELECT * FROM values(concat('a UInt8 DEF', 'AULT file(\'PRIVATE\')'), 1)`,
			`WITH 'a UInt8 DEFAULT file(\'PRIVATE\')' AS list SELECT * FROM values(list, 1)`,
		},
		"outside Fleetline's database": {
			"SELECT * FROM OTHER.changes", "SELECT * FROM `system`.`one`", "SELECT * FROM information_schema.tables",
			"SELECT * FROM 'PRIVATE'", "SELECT * FROM default.`PRIVATE`",
			"SELECT 0 IN system.one", "SELECT globalNotIn(0, system.one)", "WITH system.one AS t SELECT 0 IN t",
			"SELECT 'a' IN default.`PRIVATE`",
			"SELECT (SELECT count() FROM OTHER.changes)",
		},
		"line break":  {"SELECT 1 AS `a\nLiteral b`"},
		"longer than": {"SELECT '" + strings.Repeat("x", adhoc.MaxQueryBytes) + "'"},
	} {
		for _, query := range queries {
			_, err := adhoc.Run(t.Context(), db, fill.Replace(query), adhoc.DefaultLimits)
			var refused *adhoc.Refused
			if assert.ErrorAs(t, err, &refused, query) {
				assert.Contains(t, refused.Reason, reason, query)
				assert.NotContains(t, refused.Reason, content, query)
			}
		}
	}

	// A bare path after IN is an unknown name, never a file.
	_, err := adhoc.Run(t.Context(), db, fill.Replace("SELECT 'a' IN `PRIVATE`"), adhoc.DefaultLimits)
	require.ErrorContains(t, err, "Unknown")

	require.Zero(t, connections.Load())
	left, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	require.Equal(t, []string{private}, left)
	require.Equal(t, []string{"2 0"}, storetest.Rows(t, db, "SELECT count(), (SELECT count() FROM kind_names) FROM changes"))
}
