package uplink

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetline/fleetline/ingest/stream/spool"
	"github.com/fleetline/fleetline/schema/record"
)

const heartbeat = 10 * time.Second

var storeStarted = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// hearing is a checker of a spool that holds batches 1 to 10.
type hearing struct {
	checker
	at  spool.Position
	now time.Time
}

func newHearing() *hearing {
	h := &hearing{at: spool.Position{Epoch: "e", Oldest: 1, Newest: 10}, now: storeStarted.Add(time.Hour)}
	h.begin(h.at)
	return h
}

func (h *hearing) after(d time.Duration, r record.Receipt) order {
	if h.now = h.now.Add(d); r.StoreStarted.IsZero() {
		r.StoreStarted = storeStarted
	}
	o := h.judge(h.at, r, h.now, heartbeat)
	h.at.Receipt = o.keep
	return o
}

func resent(o order) [2]uint64 { return [2]uint64{o.resendFirst, o.resendLast} }

func TestBatchesAreKeptUntilTheStoreHasHadTimeToSync(t *testing.T) {
	h := newHearing()
	assert.Zero(t, h.after(0, record.Receipt{Through: 4, Highest: 4}).dropThrough)
	assert.Zero(t, h.after(syncTime/2, record.Receipt{Through: 6, Highest: 6}).dropThrough)
	assert.EqualValues(t, 4, h.after(syncTime/2, record.Receipt{Through: 9, Highest: 9}).dropThrough)
}

func TestAHoleIsFilledOnceItIsNotMerelyLate(t *testing.T) {
	h, hole := newHearing(), record.Receipt{Through: 3, Resumes: 6, Highest: 10}
	assert.Zero(t, resent(h.after(0, hole)))
	for range mostCopies {
		assert.Equal(t, [2]uint64{4, 5}, resent(h.after(heartbeat, hole)))
		assert.Zero(t, resent(h.after(heartbeat, hole)), "the copy may still be in the stream")
		h.at.Newest++
		hole.Highest++
	}
	assert.Contains(t, h.after(heartbeat, hole).startOver, "quarantine")
}

func TestAHoleThatCannotBeFilledWaitsForAKilledSinksMessages(t *testing.T) {
	h, hole := newHearing(), record.Receipt{Through: 3, Resumes: 6, Highest: 10}
	h.at.Oldest = 8
	h.after(0, hole)
	assert.Empty(t, h.after(redeliveryTime-time.Second, hole).startOver)
	assert.Contains(t, h.after(time.Second, hole).startOver, "no longer has")
}

func TestARestartedStoreGetsAllThatIsHeld(t *testing.T) {
	h := newHearing()
	h.at.Oldest = 3
	h.after(0, record.Receipt{Through: 10, Highest: 10})
	assert.True(t, h.after(heartbeat, record.Receipt{Through: 10, Highest: 10, StoreStarted: storeStarted.Add(time.Second)}).calm)
	restarted := record.Receipt{Through: 10, Highest: 10, StoreStarted: h.now}
	assert.Equal(t, [2]uint64{3, 10}, resent(h.after(heartbeat, restarted)))
	assert.True(t, h.after(heartbeat, restarted).calm)
}

func TestAStoreThatLostOlderBatchesGetsEveryObjectAgainButNotOften(t *testing.T) {
	h, restored := newHearing(), record.Receipt{Through: 2, Highest: 2}
	h.after(0, record.Receipt{Through: 10, Highest: 10})
	h.at.Oldest = 8
	times := 0
	for range 24 * time.Hour / heartbeat {
		if h.after(heartbeat, restored).startOver != "" {
			times++
		}
	}
	assert.InDelta(t, 14, times, 1)
}

func TestASpoolThatIsBehindTheStoreStartsOver(t *testing.T) {
	h := newHearing()
	// It has made new batches under the old numbers by the time of the first answer.
	h.at.Newest = 20
	assert.Contains(t, h.after(0, record.Receipt{Through: 15, Highest: 15}).startOver, "never made")
}
