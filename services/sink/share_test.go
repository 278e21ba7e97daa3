package sink_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/sink"
)

const share = 128

func (r *rig) streamConfig() jetstream.StreamConfig {
	queue, err := r.js.Stream(r.Context(), stream.Name)
	require.NoError(r, err)
	return queue.CachedInfo().Config
}

func (r *rig) changeStream(change func(*jetstream.StreamConfig)) {
	config := r.streamConfig()
	change(&config)
	_, err := r.js.UpdateStream(r.Context(), config)
	require.NoError(r, err)
}

func withoutShare(config *jetstream.StreamConfig) {
	config.MaxMsgsPerSubject, config.DiscardNewPerSubject = -1, false
}

func (r *rig) openSinkWithSize(bytes int64) {
	var err error
	r.metrics = prometheus.NewRegistry()
	r.sink, err = sink.Open(r.Context(), sink.Config{Stream: r.js, Store: r.db, StreamSize: bytes, Metrics: r.metrics, Log: zerolog.Nop()})
	require.NoError(r, err)
}

// fill publishes as a cluster that keeps to no window, and returns how many messages the stream took.
func (r *rig) fill(cluster string, bytes, most int) (taken int) {
	for ; taken < most; taken++ {
		if _, err := r.js.Publish(r.Context(), stream.Subject(cluster), make([]byte, bytes)); err != nil {
			break
		}
	}
	return taken
}

func noise(bytes int) []byte {
	var text strings.Builder
	for text.Len() < bytes {
		text.WriteString(rand.Text())
	}
	return fmt.Appendf(nil, `{"noise": %q}`, text.String())
}

func TestOneClusterCannotFillTheStream(t *testing.T) {
	r := newRig(t)
	assert.Equal(t, share, r.fill("loud", 1, 10*share), "although no sink runs")
	assert.Equal(t, 1, r.fill("quiet", 1, 1))

	require.NoError(t, r.js.DeleteStream(t.Context(), stream.Name))
	r.openSinkWithSize(8 << 20)
	assert.Equal(t, 2, r.fill("loud", 1<<20, 10*share), "a quarter of a small stream")
	assert.Equal(t, 1, r.fill("quiet", 1<<20, 1))
}

func TestAClusterOverItsShareWaitsInItsSpoolAndAnImportForItsTurn(t *testing.T) {
	r := newRig(t)
	s := r.newShipper("edge")
	r.send(s, 100*time.Millisecond)
	for range share {
		s.record("")
		require.Eventually(t, func() bool { return s.Unsent() == 0 }, patience, time.Millisecond)
	}
	for range 10 {
		s.record("")
	}
	var importing sync.WaitGroup
	importing.Go(func() {
		for i := range 2 * share {
			assert.NoError(t, r.publisher.Publish(t.Context(), "file", record.Batch{Changes: []record.Change{created(fmt.Sprint(i))}}))
		}
	})
	r.await(func() bool { return r.waiting() >= 2*share })
	assert.Never(t, func() bool { return r.waiting() > 2*share || s.Unsent() < 10 }, 500*time.Millisecond, 50*time.Millisecond)

	r.run()
	importing.Wait()
	r.awaitWhole(s)
	r.drain()
	assert.Equal(t, []string{fmt.Sprint(2 * share)}, r.rows("SELECT count() FROM changes WHERE cluster = 'file'"))
	assert.Zero(t, s.resent.Load(), "nothing was discarded")
}

func TestAStreamFromBeforeGetsTheShareAndDropsNothing(t *testing.T) {
	r := newRig(t)
	r.changeStream(withoutShare)
	ctx, stop := context.WithCancel(t.Context())
	var publishing sync.WaitGroup
	published := 0
	// It goes on while the limit is set, which NATS does by dropping what is over it.
	publishing.Go(func() {
		for ; ctx.Err() == nil; published++ {
			change := created(fmt.Sprint(published))
			assert.NoError(t, r.publisher.Publish(t.Context(), "loud", record.Batch{Changes: []record.Change{change}}))
		}
	})
	r.await(func() bool { return r.waiting() > 3*share })
	r.openSink()
	assert.EqualValues(t, r.waiting(), r.streamConfig().MaxMsgsPerSubject, "it may keep what it has, and add nothing")

	stop()
	r.run()
	publishing.Wait()
	r.drain()
	assert.Equal(t, []string{fmt.Sprint(published)}, r.rows("SELECT count() FROM changes"))
	r.await(func() bool { return r.streamConfig().MaxMsgsPerSubject == share })
}

func TestAStreamThatAKilledSinkLeftClosedIsOpened(t *testing.T) {
	r := newRig(t)
	r.run()
	r.changeStream(func(config *jetstream.StreamConfig) { config.Subjects = []string{"closed." + config.Subjects[0]} })
	r.publish("hub", created("a"))
	r.drain()
	assert.Equal(t, []string{"a"}, r.rows("SELECT name FROM changes"))
}

func TestAStreamThatKeepsWhatIsStoredGetsNoShare(t *testing.T) {
	r := newRig(t)
	config := r.streamConfig()
	withoutShare(&config)
	config.Retention = jetstream.LimitsPolicy
	require.NoError(t, r.js.DeleteStream(t.Context(), stream.Name))
	_, err := r.js.CreateStream(t.Context(), config)
	require.NoError(t, err)
	r.openSink()
	assert.Equal(t, 2*share, r.fill("edge", 1, 2*share))
}

func TestAClusterBehindAnothersBacklogIsStoredInTheFirstInsert(t *testing.T) {
	r := newRig(t)
	padding := fmt.Appendf(nil, `{"padding": %q}`, strings.Repeat("x", stream.TargetBatchBytes))
	for i := range 100 {
		compressible, large := created(fmt.Sprint(i)), created(fmt.Sprint(i))
		compressible.Keyframe, large.Keyframe = padding, noise(200_000)
		r.publish("compressible", compressible)
		r.publish("large", large)
	}
	r.publish("quiet", created("last"))
	r.run()
	r.drain()

	const firstInsert = "SELECT argMin(insert_id, inserted_at) FROM touches"
	assert.Equal(t, []string{"compressible 16", "large 84", "quiet 1"},
		r.rows("SELECT cluster, count() FROM touches WHERE topic = 'object' AND insert_id = ("+firstInsert+
			") GROUP BY cluster ORDER BY cluster"))
	assert.Equal(t, []string{"201"}, r.rows("SELECT count() FROM changes"))
}
