package audit

import (
	"math"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/fleetline/fleetline/ingest/object/redact"
	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/schema/record"
)

// What is remembered of the objects last written takes about this much. An object that has been forgotten is only sent whole again.
const (
	memoryBytes    = 32 << 20
	bytesPerObject = 1 << 10
)

// memory holds the latest version of each object, and its latest update of unknown effect.
type memory struct {
	*track.Tracker
	recent *simplelru.LRU[string, *remembered]
	size   int
}

type remembered struct {
	size   int
	update *record.Request
	renewals
}

func newMemory(source string, redactor *redact.Redactor) *memory {
	// Only a request to create shows a creation.
	m := &memory{Tracker: track.New(source, record.MaxTime, redactor)}
	m.recent, _ = simplelru.NewLRU(math.MaxInt, func(uid string, old *remembered) { // It fails only on a size below 1.
		m.size -= old.size
		m.Forget(uid)
	})
	return m
}

// touch marks an object as just written.
func (m *memory) touch(uid string) *remembered {
	object, known := m.recent.Get(uid)
	if !known {
		object = &remembered{}
		m.recent.Add(uid, object)
	}
	size := bytesPerObject + m.HeldBytes(uid)
	if object.last != nil {
		size += bytesPerObject + len(object.last.entry.RequestObject) + len(object.last.entry.ResponseObject)
	}
	for m.size, object.size = m.size+size-object.size, size; m.size > memoryBytes && m.recent.Len() > 1; {
		m.recent.RemoveOldest()
	}
	return object
}
