package authority

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// Folder is a Storage on disk, which only its owner can read.
type Folder string

func (f Folder) String() string { return string(f) }

// Path names one of the authority's files.
func (f Folder) Path(name string) string { return filepath.Join(string(f), name) }

// Read implements Storage.
func (f Folder) Read(context.Context) (Files, error) {
	files := Files{}
	for _, name := range allFiles {
		content, err := os.ReadFile(f.Path(name))
		if err == nil {
			files[name] = content
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot read the authority: %w", err)
		}
	}
	return files, nil
}

// Update implements Storage. The ledger is written before the files that follow from it, which the next update mends.
func (f Folder) Update(ctx context.Context, change func(Files) error) error {
	lock := flock.New(f.Path(".lock"))
	err := os.MkdirAll(string(f), 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("cannot write the authority: %w", err)
	}
	defer lock.Close()
	before, err := f.Read(ctx)
	if err != nil {
		return err
	}
	after := maps.Clone(before)
	if err := change(after); err != nil {
		return err
	}
	for _, name := range allFiles {
		if !bytes.Equal(before[name], after[name]) {
			if err := f.write(name, after[name]); err != nil {
				return fmt.Errorf("cannot write the authority: %w", err)
			}
		}
	}
	return nil
}

func (f Folder) write(name string, content []byte) error {
	dir := filepath.Dir(f.Path(name))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(f.Path(name), content, 0o600, renameio.WithTempDir(dir))
}
