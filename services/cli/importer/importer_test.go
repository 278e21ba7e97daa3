package importer

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/files"
	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/server/broker"
	"github.com/fleetline/fleetline/tests/support/watchstream"
)

// slowSink takes a message only when it is waited for.
type slowSink struct {
	*stream.Publisher
	consumer jetstream.Consumer
}

func (s slowSink) Drain(ctx context.Context) error {
	message, err := s.consumer.Next()
	if err != nil {
		return err
	}
	return message.DoubleAck(ctx)
}

func TestAnImportOverItsShareWaitsForSinksThatAreBusy(t *testing.T) {
	server, err := broker.Start(t.Context(), broker.Config{Dir: t.TempDir(), Log: zerolog.Nop()})
	require.NoError(t, err)
	defer server.Stop()
	conn, err := server.Connect()
	require.NoError(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	to := slowSink{Publisher: stream.NewPublisher(js, zerolog.Nop())}
	to.consumer, err = stream.Consumer(t.Context(), js)
	require.NoError(t, err)
	for range stream.DefaultShare {
		require.NoError(t, to.Publish(t.Context(), "hub", record.Batch{}))
	}

	defer func(usual time.Duration) { publishTimeout = usual }(publishTimeout)
	publishTimeout = 2 * time.Second
	options := files.Options{Cluster: "hub", HashKey: []byte("0123456789abcdef")}
	_, err = Import(t.Context(), strings.NewReader(watchstream.Incident()), options, to.Publisher)
	require.ErrorContains(t, err, "share of the stream is full")
	_, err = Import(t.Context(), strings.NewReader(watchstream.Incident()), options, to)
	require.NoError(t, err)
}
