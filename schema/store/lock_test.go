package store_test

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

// processes are clients of one database that know nothing of each other.
func processes(t *testing.T, count int) (all []*store.Store) {
	dsn := storetest.DSN(t)
	for range count {
		all = append(all, storetest.Connect(t, dsn))
	}
	return all
}

func together(t *testing.T, all []*store.Store, work func(*store.Store) error) {
	var running sync.WaitGroup
	for _, db := range all {
		running.Go(func() { assert.NoError(t, work(db)) })
	}
	running.Wait()
}

func TestSeveralProcessesMigrateAtOnce(t *testing.T) {
	all := processes(t, 4)
	together(t, all, func(db *store.Store) error { return db.Migrate(t.Context(), store.Plain) })
	const schema = `SELECT name, replaceAll(create_table_query, currentDatabase(), ` +
		`'') FROM system.tables WHERE database = currentDatabase() ORDER BY name`
	assert.Equal(t, storetest.Rows(t, storetest.Open(t), schema), storetest.Rows(t, all[0], schema))
	assert.Equal(t, []string{strconv.Itoa(store.LatestVersion - store.FirstVersion + 1)},
		storetest.Rows(t, all[0], "SELECT count() FROM schema_versions"))
}

func TestALockHasOneHolderAtATime(t *testing.T) {
	all := processes(t, 4)
	require.NoError(t, all[0].Migrate(t.Context(), store.Plain))
	var inside, turns atomic.Int32
	for range 3 {
		together(t, all, func(db *store.Store) error {
			return db.WithLock(t.Context(), store.LockConclusions, func(context.Context) error {
				assert.EqualValues(t, 1, inside.Add(1))
				time.Sleep(50 * time.Millisecond)
				inside.Add(-1)
				turns.Add(1)
				return nil
			})
		})
	}
	assert.EqualValues(t, 12, turns.Load())
}

func TestTheLockOfAKilledHolderRunsOut(t *testing.T) {
	db := processes(t, 1)[0]
	require.NoError(t, db.Migrate(t.Context(), store.Plain))
	ends := time.Now().Add(time.Second).Truncate(time.Millisecond)
	require.NoError(t, db.Insert(t.Context(), "locks (name, holder, beat, claimed_at)",
		[][]any{{string(store.LockRemoval), "killed", uint64(1), ends.Add(-store.LockTerm)}}))
	require.NoError(t, db.WithLock(t.Context(), store.LockRemoval, func(context.Context) error {
		assert.False(t, time.Now().Before(ends))
		return nil
	}))
}
