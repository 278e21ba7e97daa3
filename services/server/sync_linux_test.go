package server

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

// unsynced returns those of the matching files that have pages which a power cut would lose.
func unsynced(t *testing.T, pattern string) (names []string) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths, pattern)
	for _, path := range paths {
		file, err := os.Open(path)
		require.NoError(t, err)
		var pages unix.Cachestat_t
		err = unix.Cachestat(uint(file.Fd()), &unix.CachestatRange{}, &pages, 0)
		require.NoError(t, file.Close())
		if err != nil {
			t.Skip("this kernel does not say which pages are dirty: ", err)
		}
		if pages.Dirty+pages.Writeback > 0 {
			names = append(names, filepath.Base(path))
		}
	}
	return names
}

func TestAnImportIsOnDiskWhenItIsAcceptedAndWhenItIsStored(t *testing.T) {
	storetest.RequireEngine(t)
	data := t.TempDir()
	inst, err := Open(t.Context(), Config{Command: "import", Data: data, OneShot: true, Log: zerolog.Nop()})
	require.NoError(t, err)
	defer inst.Close()
	require.NoError(t, inst.Store.Exec(t.Context(), "SYSTEM STOP MERGES", nil))

	resume := inst.sink.Pause()
	err = inst.Publish(t.Context(), "hub", record.Batch{Changes: []record.Change{{
		Ref: record.Ref{Kind: "ConfigMap", Name: "a", UID: "a"}, ResourceVersion: "1", Op: record.OpCreate, Source: "file-a",
		Time: time.Now(), Precision: record.Exact, Keyframe: []byte("{}"),
	}}})
	func() {
		defer resume()
		require.NoError(t, err)
		assert.Empty(t, unsynced(t, filepath.Join(data, "nats/jetstream/*/streams/*/msgs/*.blk")))
	}()

	require.NoError(t, inst.CatchUp(t.Context()))
	parts := storetest.Rows(t, inst.Store, "SELECT path FROM system.parts WHERE table IN ('change_records', 'keyframes', 'touches')")
	require.Len(t, parts, 3)
	for _, part := range parts {
		assert.Empty(t, unsynced(t, filepath.Join(part, "*")), part)
	}
}
