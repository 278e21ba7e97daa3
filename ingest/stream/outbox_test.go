package stream

import (
	"context"
	"strconv"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheOutboxGathersRecordsInOrderAndFlushesOnClose(t *testing.T) {
	b := startStream(t, server.Options{})
	outbox := NewOutbox(b.publisher(), "east")
	var added []string
	for i := range 3000 {
		added = append(added, strconv.Itoa(i))
		require.NoError(t, outbox.Add(t.Context(), batchOf(added[i], 300)))
	}
	closed := make(chan struct{})
	close(closed)
	require.NoError(t, outbox.Run(t.Context(), closed))

	deliveries := b.drain()
	assert.Equal(t, added, names(deliveries))
	require.Len(t, deliveries, 3)
	assert.Equal(t, uint64(3), deliveries[2].Sequence)
}

func TestAnOpenOutboxSendsALoneRecordAndEndsWithItsContext(t *testing.T) {
	b := startStream(t, server.Options{})
	outbox := NewOutbox(b.publisher(), "east")
	ctx, cancel := context.WithCancel(t.Context())
	done := inBackground(func() error { return outbox.Run(ctx, nil) })
	require.NoError(t, outbox.Add(ctx, batchOf("lone", 10)))
	require.Eventually(t, func() bool { return len(outbox.slots) == 0 }, patience, poll)
	assert.Equal(t, []string{"lone"}, names(b.drain()))

	cancel()
	assert.NoError(t, result(t, done), "nothing was left unsent")
}

func TestAFullOutboxBlocksUntilTheServerIsBack(t *testing.T) {
	b := startStream(t, server.Options{})
	b.stop()
	b.awaitLog("lost the connection")
	outbox, closed := NewOutbox(b.publisher(), "east"), make(chan struct{})
	done := inBackground(func() error { return outbox.Run(t.Context(), closed) })

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	full := batchOf("full", TargetBatchBytes)
	for range queuedBatches {
		require.NoError(t, outbox.Add(cancelled, full))
	}
	require.ErrorIs(t, outbox.Add(cancelled, full), context.Canceled)

	waiting := inBackground(func() error { return outbox.Add(t.Context(), batchOf("last", 10)) })
	b.start()
	require.NoError(t, result(t, waiting))
	close(closed)
	require.NoError(t, result(t, done))
	arrived := names(b.drain())
	require.Len(t, arrived, queuedBatches+1)
	assert.Equal(t, "last", arrived[queuedBatches])
}

func TestAnOutboxThatCannotFlushSaysSo(t *testing.T) {
	b := startStream(t, server.Options{})
	b.stop()
	b.awaitLog("lost the connection")
	outbox := NewOutbox(b.publisher(), "east")
	ctx, cancel := context.WithCancel(t.Context())
	require.NoError(t, outbox.Add(ctx, batchOf("unsent", 10)))
	cancel()
	assert.ErrorContains(t, outbox.Run(ctx, nil), "the last records of east were not sent")
}
