package spool

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

var errDamaged = errors.New("the file is damaged")

// inspect reads a whole file without changing it. Opened for writing, a damaged
// one would panic where nothing can recover, and so keep the shipper from ever starting.
func inspect(path string) (err error) {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 {
		return nil //nolint:nilerr // Opening it creates it, or gives the cause.
	}
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockPatience})
	if _, ofTheSystem := errors.AsType[*os.PathError](err); ofTheSystem || errors.Is(err, bolterrors.ErrTimeout) {
		return err
	} else if err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	defer db.Close()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errDamaged, cause)
		}
	}()
	return db.View(func(tx *bolt.Tx) error {
		// The last holder may have written more while this one waited.
		if info, err := os.Stat(path); err == nil && info.Size() < tx.Size() {
			return fmt.Errorf("%w: it is cut short", errDamaged)
		}
		return tx.ForEach(func(_ []byte, bucket *bolt.Bucket) error {
			var last []byte
			return bucket.ForEach(func(key, _ []byte) error {
				if bytes.Compare(last, key) >= 0 {
					return fmt.Errorf("%w: its keys are out of order", errDamaged)
				}
				last = key
				return nil
			})
		})
	})
}
