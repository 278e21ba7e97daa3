package stream

import (
	"context"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/record"
)

func TestAnyClusterNameArrivesWithItsOwnSequence(t *testing.T) {
	b := startStream(t, server.Options{})
	clusters := []string{
		"east", "East", "a.b", "a_b", "a_2Eb", "a%2Eb", "a b", "a+b", "*", ">", "東京", "admin@kind",
		"arn:aws:eks:eu-west-1:000000000000:cluster/shop", strings.Repeat(".", record.MaxClusterName),
	}
	publisher := b.publisher()
	for _, cluster := range clusters {
		require.NoError(t, publisher.Publish(t.Context(), cluster, batchOf("same", 10)))
	}
	var arrived []string
	for _, d := range b.drain() {
		arrived = append(arrived, d.Cluster)
		assert.Equal(t, uint64(1), d.Sequence)
		assert.Equal(t, batchOf("same", 10), d.batch)
	}
	assert.Equal(t, clusters, arrived, "equal epochs and sequences on other clusters are no duplicates")
}

func TestARestartIsNoDuplicateButARetryIs(t *testing.T) {
	b := startStream(t, server.Options{})
	before, after := b.publisher(), b.publisher()
	require.NoError(t, before.Publish(t.Context(), "east", batchOf("before", 10)))
	require.NoError(t, after.Publish(t.Context(), "east", batchOf("after", 10)))
	after.sequences["east"]--
	require.NoError(t, after.Publish(t.Context(), "east", batchOf("after", 10)))
	assert.Equal(t, []string{"before", "after"}, names(b.drain()))
}

func TestABatchOverALimitGoesInParts(t *testing.T) {
	for name, c := range map[string]struct {
		size                   int
		maxPayload, maxMessage int32
	}{
		"the default payload limit": {size: 1500 << 10},
		"a lower payload limit":     {size: 100 << 10, maxPayload: 8 << 10},
		"the stream's own limit":    {size: 100 << 10, maxMessage: 8 << 10},
	} {
		t.Run(name, func(t *testing.T) {
			b := startStream(t, server.Options{MaxPayload: c.maxPayload})
			b.limit(func(config *jetstream.StreamConfig) { config.MaxMsgSize = c.maxMessage })
			batch := batchOf("large", c.size)
			require.NoError(t, result(t, inBackground(func() error { return b.publisher().Publish(t.Context(), "east", batch) })))
			deliveries := b.drain()
			require.Len(t, deliveries, 1)
			assert.Greater(t, deliveries[0].Parts, 1)
			assert.True(t, assert.ObjectsAreEqual(batch, deliveries[0].batch))
		})
	}
}

func TestWhatNoRetryCanMendFails(t *testing.T) {
	b := startStream(t, server.Options{})
	publish := func() error { return b.publisher().Publish(t.Context(), "east", batchOf("a", 4000)) }
	b.limit(func(config *jetstream.StreamConfig) { config.MaxMsgSize = 100 })
	assert.ErrorContains(t, result(t, inBackground(publish)), "raise")

	b.js.Conn().Close()
	assert.ErrorIs(t, result(t, inBackground(publish)), nats.ErrConnectionClosed)
}

func TestPublishingOutlastsTheServer(t *testing.T) {
	b := startStream(t, server.Options{})
	publisher := b.publisher()
	require.NoError(t, publisher.Publish(t.Context(), "east", batchOf("before", 10)))
	b.stop()
	b.awaitLog("lost the connection")
	done := inBackground(func() error { return publisher.Publish(t.Context(), "east", batchOf("during", 100<<10)) })
	b.awaitLog("cannot publish")
	// The client's default is to give up after 60 attempts.
	assert.Negative(t, b.js.Conn().Opts.MaxReconnect)

	b.options.MaxPayload = 16 << 10
	b.start()
	require.NoError(t, result(t, done))
	assert.Equal(t, []string{"before", "during"}, names(b.drain()), "even though it came back with a lower limit")
}

func TestAFullStreamHoldsThePublisherAndDropsNothing(t *testing.T) {
	b := startStream(t, server.Options{})
	b.limit(func(config *jetstream.StreamConfig) { config.MaxMsgs = 1 })
	publisher := b.publisher()
	require.NoError(t, publisher.Publish(t.Context(), "east", batchOf("first", 10)))
	done := inBackground(func() error { return publisher.Publish(t.Context(), "east", batchOf("second", 10)) })
	b.awaitLog("maximum messages exceeded")

	assert.Equal(t, []string{"first"}, names(b.drain()))
	require.NoError(t, result(t, done))
	assert.Equal(t, []string{"second"}, names(b.drain()))
}

func TestAShipperMayStartBeforeTheSink(t *testing.T) {
	b := startBroker(t, server.Options{})
	b.js = b.connect()
	done := inBackground(func() error { return b.publisher().Publish(t.Context(), "east", batchOf("early", 10)) })
	b.awaitLog("start `fleetline sink`")
	b.consumer()
	require.NoError(t, result(t, done))
	assert.Equal(t, []string{"early"}, names(b.drain()))
}

func TestAShipperNeedsOnlyItsOwnSubject(t *testing.T) {
	b := startBroker(t, server.Options{Users: []*server.User{
		{Username: "sink", Password: "sink"},
		{Username: "east", Password: "east", Permissions: &server.Permissions{
			Publish:   &server.SubjectPermission{Allow: []string{Subject("east")}},
			Subscribe: &server.SubjectPermission{Allow: []string{"_INBOX_east.>"}},
		}},
	}})
	b.js = b.connect(nats.UserInfo("sink", "sink"))
	b.consumer()
	east := NewPublisher(b.connect(nats.UserInfo("east", "east"), nats.CustomInboxPrefix("_INBOX_east")), zerolog.Nop())
	require.NoError(t, east.Publish(t.Context(), "east", batchOf("own", 10)))

	ctx, cancel := context.WithCancel(t.Context())
	done := inBackground(func() error { return east.Publish(ctx, "west", batchOf("misnamed", 10)) })
	b.awaitLog("Permissions Violation for Publish")
	cancel()
	require.Error(t, result(t, done))
	assert.Equal(t, []string{"own"}, names(b.drain()))
}
