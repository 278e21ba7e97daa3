// Package storetest gives tests a real ClickHouse database each: on the
// embedded engine, or on the server that FLEETLINE_TEST_CLICKHOUSE names.
package storetest

import (
	"context"
	"crypto/rand"
	"net/http/httptest"
	"net/url"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/engine"
)

var stop = func() {}

// A process can run one engine, so its tests share it.
var shared = sync.OnceValues(func() (*engine.Engine, error) {
	dir, err := os.MkdirTemp("", "fleetline-engine-")
	if err != nil {
		return nil, err
	}
	e, err := engine.Open(dir)
	stop = func() {
		if e != nil {
			e.Close()
		}
		_ = os.RemoveAll(dir)
	}
	return e, err
})

// Run is for TestMain: it runs the tests, and then stops the engine and removes its files.
func Run(m *testing.M) {
	m.Run()
	stop()
}

// Missing skips a test for want of a real part. With CI=true it fails the test instead.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// RequireEngine returns the path of the engine's library.
func RequireEngine(t testing.TB) string {
	t.Helper()
	path, err := engine.FindLibrary()
	if err != nil {
		Missing(t, err.Error())
	}
	return path
}

// Engine returns the process's engine.
func Engine(t testing.TB) *engine.Engine {
	t.Helper()
	RequireEngine(t)
	e, err := shared()
	require.NoError(t, err)
	return e
}

// DSN names a database that does not exist yet, on the test server or else on
// the embedded engine served over loopback HTTP. It is dropped after the test.
func DSN(t testing.TB) string {
	t.Helper()
	server := os.Getenv("FLEETLINE_TEST_CLICKHOUSE")
	if server == "" {
		loopback := httptest.NewServer(Engine(t))
		t.Cleanup(loopback.Close)
		server = loopback.URL
	}
	dsn, err := url.Parse(server)
	require.NoError(t, err)
	dsn.Path = newName()
	db, err := store.OpenServer(t.Context(), dsn.String())
	require.NoError(t, err)
	dropAfter(t, db)
	return dsn.String()
}

// Empty opens a database that has not been created yet.
func Empty(t testing.TB) *store.Store {
	t.Helper()
	if os.Getenv("FLEETLINE_TEST_CLICKHOUSE") != "" {
		return Connect(t, DSN(t))
	}
	db, err := store.OpenEmbedded(Engine(t), newName())
	require.NoError(t, err)
	dropAfter(t, db)
	return db
}

// Open returns a new, migrated database.
func Open(t testing.TB) *store.Store {
	t.Helper()
	db := Empty(t)
	require.NoError(t, db.Migrate(t.Context(), store.Plain))
	return db
}

// Connect opens a database by its DSN, until the test ends.
func Connect(t testing.TB, dsn string) *store.Store {
	t.Helper()
	db, err := store.OpenServer(t.Context(), dsn)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Rows returns each row of a query as its columns joined by spaces.
func Rows(t testing.TB, db *store.Store, sql string) []string {
	t.Helper()
	rows, err := store.Column[string](t.Context(), db,
		"SELECT replaceAll(trimRight(formatRow('TSVRaw', *), '\n'), '\t', ' ') FROM ("+sql+")", nil)
	require.NoError(t, err)
	return rows
}

func newName() string { return "fleetline_test_" + rand.Text()[:10] }

func dropAfter(t testing.TB, db *store.Store) {
	t.Cleanup(func() {
		// This fails if the test never created the database.
		_ = db.Exec(context.Background(), "DROP DATABASE IF EXISTS "+db.Database()+" SYNC", nil)
		_ = db.Close()
	})
}
