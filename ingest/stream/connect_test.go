package stream

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestConnectErrorsSayWhatToDoAndHideThePassword(t *testing.T) {
	b := startBroker(t, server.Options{Username: "shipper", Password: "right"})
	address := b.server.Addr().String()
	failure := func(servers string) string {
		_, err := Connect(servers, zerolog.Nop())
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "mistyped")
		return err.Error()
	}
	assert.Contains(t, failure("nats://shipper:mistyped@"+address), "Authorization Violation")
	assert.Contains(t, failure("nats://shipper:mistyped%@"+address), "not a URL")
	b.stop()
	assert.Contains(t, failure("shipper:mistyped@"+address+", "+address), "cannot use NATS at "+address+", "+address)
}

func TestTheConsumerNeedsJetStream(t *testing.T) {
	b := startBroker(t, server.Options{})
	b.stop()
	b.options.JetStream = false
	b.start()
	_, err := Consumer(t.Context(), b.connect())
	assert.ErrorContains(t, err, "JetStream enabled")
}

func TestTheConsumerKeepsAnOperatorsLimitsAndNeverGivesUp(t *testing.T) {
	b := startStream(t, server.Options{})
	b.limit(func(config *jetstream.StreamConfig) { config.MaxBytes = 1 << 20 })
	assert.Equal(t, -1, b.consumer().CachedInfo().Config.MaxDeliver)
	queue, err := b.js.Stream(t.Context(), Name)
	require.NoError(t, err)
	assert.Equal(t, int64(1<<20), queue.CachedInfo().Config.MaxBytes)
}

func TestAConsumerGoesOnAfterTheServerRestarts(t *testing.T) {
	b := startStream(t, server.Options{})
	consumer := b.consumer()
	b.stop()
	b.awaitLog("lost the connection")
	b.start()
	require.Eventually(t, b.js.Conn().IsConnected, patience, poll)
	waiting, err := consumer.Fetch(1, jetstream.FetchMaxWait(patience))
	require.NoError(t, err)
	require.NoError(t, b.publisher().Publish(t.Context(), "east", batchOf("after", 10)))
	assert.NotNil(t, <-waiting.Messages())
}

func TestWaitStored(t *testing.T) {
	b := startStream(t, server.Options{})
	require.NoError(t, WaitStored(t.Context(), b.js, 0), "an empty stream")

	require.NoError(t, b.publisher().Publish(t.Context(), "east", batchOf("a", 10)))
	require.ErrorContains(t, WaitStored(t.Context(), b.js, time.Millisecond), "the records are safe in NATS")

	done := inBackground(func() error { return WaitStored(t.Context(), b.js, patience) })
	b.drain()
	assert.NoError(t, result(t, done))
}
