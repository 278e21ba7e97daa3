package broker

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Some file systems keep times in steps of two seconds.
const fileTimeStep = 2 * time.Second

// Sync makes the messages that were taken since an instant outlast a power cut.
// The server itself can only sync every two minutes or after every message, which a fleet's heartbeats could not afford.
func (b *Broker) Sync(since time.Time) error {
	err := filepath.WalkDir(b.config.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = syncIfChanged(path, entry, since.Add(-fileTimeStep))
		}
		// The server removes a file once its messages are stored.
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot sync the stream to disk: %w", err)
	}
	return nil
}

func syncIfChanged(path string, entry fs.DirEntry, since time.Time) error {
	if info, err := entry.Info(); err != nil || info.ModTime().Before(since) {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
