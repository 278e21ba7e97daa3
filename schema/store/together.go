package store

import (
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// Together runs reads that do not depend on each other, and returns the first failure once all have ended.
// Most of a small query's time is its planning, which takes one core.
func Together(reads ...func() error) error {
	var group errgroup.Group
	for _, read := range reads {
		group.Go(func() (err error) {
			// The caller's own recovery would not reach here.
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("a bug in a read: %v\n%s", cause, debug.Stack())
				}
			}()
			return read()
		})
	}
	return group.Wait()
}
