package silence

import (
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
)

// pause lies between two slots with writes. The second is record.MaxTime if none has followed.
type pause struct {
	lastSlot, nextSlot time.Time
	// usual is the median of the few pauses before it.
	usual time.Duration
	// least is how long a silence in it would have to be.
	least time.Duration
}

// pauses returns those that begin within a day, and could be a silence.
func (w *writer) pauses(within coverage.Interval, silentAfter time.Duration) (found []pause) {
	oldest := w.index(within.Since.Add(-lookBack))
	for i, end := w.index(within.Since), w.index(within.Until); i < end; i++ {
		p := pause{lastSlot: w.slots[i], nextSlot: record.MaxTime}
		if i+1 < len(w.slots) {
			p.nextSlot = w.slots[i+1]
		}
		length := p.nextSlot.Sub(p.lastSlot)
		if length == slot || length+slot < silentAfter || i == oldest || w.entry == nil && i+1-oldest < steadyBeats {
			continue
		}
		var before []time.Duration
		for j := max(oldest+1, i+2-steadyBeats); j <= i; j++ {
			before = append(before, w.slots[j].Sub(w.slots[j-1]))
		}
		// A writer with a long period pauses after every write. One that is not catalogued must also have kept time in each of those.
		p.usual = median(before)
		routine := p.usual
		if w.entry == nil {
			routine = slices.Max(before) - slot
		}
		if p.least = max(silentAfter, 2*routine-slot); length+slot >= p.least {
			found = append(found, p)
		}
	}
	return found
}

// median is the upper one, and 0 of nothing.
func median(durations []time.Duration) time.Duration {
	if len(durations) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(durations))[len(durations)/2]
}
