package sink_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/ingest/stream/spool"
	"github.com/fleetline/fleetline/ingest/stream/uplink"
	"github.com/fleetline/fleetline/schema/record"
)

// shipper is a spool with its uplink. Its nth batch has one change, and brings the coverage to n seconds.
type shipper struct {
	*spool.Spool
	cluster string
	batches int
	resent  atomic.Uint64
}

func (r *rig) newShipper(cluster string) *shipper {
	s, err := spool.Open(spool.Path(r.TempDir(), cluster), spool.DefaultLimit, zerolog.Nop())
	require.NoError(r, err)
	r.Cleanup(s.Close)
	return &shipper{Spool: s, cluster: cluster}
}

func (s *shipper) record(padding string) {
	s.batches++
	change := created(fmt.Sprint(s.cluster, s.batches))
	change.Keyframe = fmt.Appendf(nil, `{"padding": %q}`, padding)
	span := record.Coverage{
		Source: "test", Span: "1", Since: change.Time, Until: change.Time.Add(time.Duration(s.batches) * time.Second),
		Watched: []string{"ConfigMap"},
	}
	s.Add(record.Batch{Changes: []record.Change{change}, Coverage: []record.Coverage{span}}, nil)
	s.Save()
}

func (r *rig) send(s *shipper, heartbeat time.Duration) {
	ctx, cancel := context.WithCancel(r.Context())
	var running sync.WaitGroup
	running.Go(func() {
		assert.NoError(r, uplink.New(uplink.Config{
			Cluster: s.cluster, Spool: s.Spool, Stream: r.js, Heartbeat: heartbeat, Log: zerolog.Nop(),
			StartOver: func() { r.Error("it started over") }, Resent: func(batches uint64) { s.resent.Add(batches) },
		}).Run(ctx, nil))
	})
	r.Cleanup(func() {
		cancel()
		running.Wait()
	})
}

func (r *rig) await(done func() bool) {
	r.Helper()
	require.Eventually(r, done, patience, 20*time.Millisecond)
}

func (r *rig) awaitWhole(s *shipper) {
	r.Helper()
	r.await(func() bool {
		return r.rows(fmt.Sprintf(`SELECT (SELECT count() FROM changes WHERE cluster = '%s'), dateDiff('second', min(since), max(until))
			FROM coverage WHERE cluster = '%[1]s'`, s.cluster))[0] == fmt.Sprint(s.batches, " ", s.batches)
	})
}

func TestWhatTheStreamLosesIsSentAgain(t *testing.T) {
	r := newRig(t)
	s := r.newShipper("edge")
	r.send(s, 100*time.Millisecond)
	s.record("")
	r.await(func() bool { return s.Unsent() == 0 })
	require.NoError(t, stream.Purge(t.Context(), r.js, "edge"))
	s.record("")
	r.run()
	r.awaitWhole(s)
	assert.EqualValues(t, 1, s.resent.Load())
}

func TestOneClustersBacklogLeavesRoomForTheOthers(t *testing.T) {
	r := newRig(t)
	returning, current := r.newShipper("returning"), r.newShipper("current")
	for range 30 {
		returning.record(strings.Repeat("x", stream.TargetBatchBytes))
	}
	r.run()
	r.await(func() bool {
		_, err := stream.AskReceipt(t.Context(), r.js.Conn(), "current", "e")
		return err == nil
	})
	resume := sync.OnceFunc(r.sink.Pause())
	defer resume()
	r.send(returning, time.Hour)
	const window = uplink.Window / stream.TargetBatchBytes
	r.await(func() bool { return r.waiting() >= window })

	current.record("")
	r.send(current, time.Hour)
	r.await(func() bool { return current.Unsent() == 0 })
	assert.Never(t, func() bool { return r.waiting() > window+1 }, time.Second, 50*time.Millisecond)
	resume()
	r.awaitWhole(current)
	r.awaitWhole(returning)
}

func TestAFullStreamLeavesTheRestInTheSpool(t *testing.T) {
	r := newRig(t)
	require.NoError(t, stream.Limits{Size: 1 << 20}.Apply(t.Context(), r.js))
	s := r.newShipper("edge")
	for range 5 {
		var noise strings.Builder
		for noise.Len() < 600_000 {
			noise.WriteString(rand.Text())
		}
		s.record(noise.String())
	}
	r.send(s, 100*time.Millisecond)
	r.await(func() bool { return r.waiting() > 0 })
	assert.Never(t, func() bool { return s.Unsent() < 2 }, time.Second, 50*time.Millisecond)
	r.run()
	r.awaitWhole(s)
	assert.Zero(t, s.resent.Load(), "nothing was discarded")
}
