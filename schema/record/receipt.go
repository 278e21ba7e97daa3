package record

import "time"

// Receipt tells a shipper which batches of one epoch are in the store.
type Receipt struct {
	// Through is the last of the batches that are all there, from the first.
	Through uint64 `json:"through"`
	// Resumes is the first batch that is there after some that are not, or 0.
	Resumes uint64 `json:"resumes,omitempty"`
	Highest uint64 `json:"highest"`
	// StoreStarted changes when ClickHouse restarts, which may have cost it what it had not synced.
	StoreStarted time.Time `json:"storeStarted"`
}
