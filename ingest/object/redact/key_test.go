package redact

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestTheKeyIsMadeOnceAndSurvivesRestarts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "key")
	var starts errgroup.Group
	hashes := make([]string, 8)
	for i := range hashes {
		starts.Go(func() error {
			key, err := LoadKey(path)
			hashes[i] = New(key, "east").hash(planted)
			return err
		})
	}
	require.NoError(t, starts.Wait())

	key, err := LoadKey(path)
	require.NoError(t, err)
	for _, hash := range hashes {
		assert.Equal(t, New(key, "east").hash(planted), hash)
	}
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, files, 1)
	info, err := files[0].Info()
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	other, err := LoadKey(filepath.Join(t.TempDir(), "key"))
	require.NoError(t, err)
	assert.NotEqual(t, key, other)
}

func TestAnUnusableKeySaysWhatToDo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	require.NoError(t, os.WriteFile(path, []byte("short\n"), 0o600))
	_, err := LoadKey(path)
	assert.ErrorContains(t, err, "has 5 bytes; give it at least 16")

	_, err = LoadKey(filepath.Join(path, "below-a-file"))
	assert.ErrorContains(t, err, "choose a writable place")
}
