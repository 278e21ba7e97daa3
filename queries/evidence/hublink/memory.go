package hublink

import (
	"math"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/fleetline/fleetline/schema/record"
)

const (
	memoryBytes = 128 << 20
	// A shorter history is quickly read again.
	worthRemembering = 100
)

// Memory keeps long histories between passes, so that one more version does not have them all rebuilt.
// It changes no result: a history is used only if its records are still those that it was made from.
type Memory struct {
	histories *simplelru.LRU[remembered, *history]
	bytes     int
}

// remembered is an object, with the paths that were read of it.
type remembered struct {
	record.Key
	paths string
}

// NewMemory returns an empty memory. It is not safe for concurrent use.
func NewMemory() *Memory {
	m := &Memory{}
	m.histories, _ = simplelru.NewLRU(math.MaxInt, func(_ remembered, h *history) { m.bytes -= h.bytes() }) // The size is positive.
	return m
}

// take removes a history, so that a read which fails midway leaves none behind. It returns nil if there is none.
func (m *Memory) take(key remembered) *history {
	if m == nil {
		return nil
	}
	h, _ := m.histories.Peek(key)
	m.histories.Remove(key)
	return h
}

func (m *Memory) keep(key remembered, h *history) {
	if m == nil || h.read.count < worthRemembering || h.broken() {
		return
	}
	m.histories.Add(key, h)
	for m.bytes += h.bytes(); m.bytes > memoryBytes; {
		m.histories.RemoveOldest()
	}
}
