package spool

import (
	"syscall"

	bolt "go.etcd.io/bbolt"
)

// shrink unmaps the pages that have been read. They stay in the page cache, and no longer count as this process's memory.
func (f *file) shrink() {
	// The mapping does not move during a transaction.
	_ = f.db.View(func(tx *bolt.Tx) error {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, f.db.Info().Data, uintptr(tx.Size()), syscall.MADV_DONTNEED)
		return nil
	})
}
