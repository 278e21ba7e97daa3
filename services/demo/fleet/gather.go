package fleet

import (
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

// Gather is Advance for a store: it gives write the batches by cluster, about so many bytes at a time. It returns the number of changes.
func (f *Fleet) Gather(until time.Duration, bytes int, write func(map[string]*record.Batch) error) (changes int, err error) {
	batches, size := map[string]*record.Batch{}, 0
	err = f.Advance(until, func(cluster string, batch record.Batch) error {
		if size >= bytes {
			if err := write(batches); err != nil {
				return err
			}
			batches, size = map[string]*record.Batch{}, 0
		}
		if batches[cluster] == nil {
			batches[cluster] = &batch
		} else {
			batches[cluster].Append(batch)
		}
		size, changes = size+batch.Size(), changes+len(batch.Changes)
		return nil
	})
	if err != nil {
		return changes, err
	}
	return changes, write(batches)
}
