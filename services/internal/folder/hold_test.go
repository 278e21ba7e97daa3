package folder_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/services/internal/folder"
)

// The lock is real. Only the waiting is on synctest's clock.
func TestASuccessorWaitsOnlyForAHolderThatIsLeaving(t *testing.T) {
	data := folder.Folder(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		first, err := data.TryHold(folder.Holder{Command: "up"})
		require.NoError(t, err)
		began := time.Now()
		_, err = data.Hold(t.Context(), folder.Holder{Command: "serve"})
		var held *folder.HeldError
		require.ErrorAs(t, err, &held)
		require.Equal(t, folder.Holder{PID: os.Getpid(), Command: "up"}, held.By)
		require.Less(t, time.Since(began), folder.Patience/10)

		first.AnnounceLeaving()
		_, err = data.Hold(t.Context(), folder.Holder{Command: "serve"})
		require.ErrorAs(t, err, &held, "patience ends")

		interrupted, cancel := context.WithCancel(t.Context())
		cancel()
		_, err = data.Hold(interrupted, folder.Holder{Command: "serve"})
		require.ErrorIs(t, err, context.Canceled)

		time.AfterFunc(folder.Patience/2, first.Release)
		second, err := data.Hold(t.Context(), folder.Holder{Command: "serve"})
		require.NoError(t, err)
		require.Equal(t, "serve", data.LastHolder().Command)
		second.Release()
	})
}

func TestAFileIsNoDataFolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	_, err := folder.Folder(path).TryHold(folder.Holder{})
	require.ErrorContains(t, err, "choose a writable one with --data")
}
