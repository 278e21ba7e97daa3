// Package importer reads files in the caller's process, so that they are
// redacted before anything leaves it, and sends their records to the stream.
package importer

import (
	"context"
	"io"
	"time"

	"github.com/fleetline/fleetline/ingest/files"
	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
)

// A publisher retries for ever, which suits a shipper but not a person who waits.
const publishTimeout = 45 * time.Second

// Publisher returns once the stream holds the batch.
type Publisher interface {
	Publish(ctx context.Context, cluster string, batch record.Batch) error
}

// SendError is a failure of the publisher, not of the file.
type SendError struct{ error }

func (e SendError) Unwrap() error { return e.error }

// Import sends all that can be read of a file, and counts it. After any error
// but a SendError, what the summary counts is in the stream.
func Import(ctx context.Context, input io.Reader, options files.Options, to Publisher) (files.Summary, error) {
	b := batcher{to: to}
	summary, err := files.Read(input, options, func(cluster string, records record.Batch) error { return b.add(ctx, cluster, records) })
	if b.flush(ctx) != nil {
		return summary, SendError{b.failure}
	}
	return summary, err
}

// batcher keeps the records in order, since coverage vouches for those before it.
type batcher struct {
	to      Publisher
	cluster string
	pending record.Batch
	size    int
	failure error
}

func (b *batcher) add(ctx context.Context, cluster string, records record.Batch) error {
	if cluster != b.cluster || b.size >= stream.TargetBatchBytes {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	b.cluster, b.size = cluster, b.size+records.Size()
	b.pending.Append(records)
	return nil
}

func (b *batcher) flush(ctx context.Context) error {
	if b.failure == nil && b.pending.Len() > 0 {
		ctx, cancel := context.WithTimeout(ctx, publishTimeout)
		defer cancel()
		b.failure = b.to.Publish(ctx, b.cluster, b.pending)
		b.pending, b.size = record.Batch{}, 0
	}
	return b.failure
}
