package stream

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

// TargetBatchBytes is the size, before compression, at which a batch is sent without waiting for more.
const TargetBatchBytes = 1 << 20

const (
	// A quiet cluster's records wait at most this long for company.
	linger = 100 * time.Millisecond
	// The outbox holds this many full batches before Add blocks.
	queuedBatches = 16
)

// Outbox gathers one cluster's records into batches and publishes them in order.
type Outbox struct {
	publisher *Publisher
	cluster   string
	wake      chan struct{}
	// slots bounds the memory: a batch takes one until it is published.
	slots chan struct{}

	mu       sync.Mutex
	queue    []record.Batch
	lastSize int
}

// NewOutbox returns an outbox that sends nothing until Run.
func NewOutbox(publisher *Publisher, cluster string) *Outbox {
	return &Outbox{publisher: publisher, cluster: cluster, wake: make(chan struct{}, 1), slots: make(chan struct{}, queuedBatches)}
}

// Add queues records. While the outbox is full it blocks rather than drop any.
func (o *Outbox) Add(ctx context.Context, records record.Batch) error {
	if records.Len() == 0 || o.addToLast(records) {
		return nil
	}
	// With room to spare, a cancelled caller's records are still taken.
	select {
	case o.slots <- struct{}{}:
	default:
		select {
		case o.slots <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	// Later records are appended, which must not write into the caller's slices.
	var batch record.Batch
	batch.Append(records)
	o.mu.Lock()
	o.queue, o.lastSize = append(o.queue, batch), batch.Size()
	o.mu.Unlock()
	select {
	case o.wake <- struct{}{}:
	default:
	}
	return nil
}

func (o *Outbox) addToLast(records record.Batch) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) == 0 || o.lastSize >= TargetBatchBytes {
		return false
	}
	o.queue[len(o.queue)-1].Append(records)
	o.lastSize += records.Size()
	return true
}

// Run publishes until closed is closed and the queue is empty, or until ctx ends.
func (o *Outbox) Run(ctx context.Context, closed <-chan struct{}) error {
	for {
		select {
		case <-closed:
			return o.flush(ctx)
		case <-ctx.Done():
			return o.flush(ctx)
		case <-o.wake:
		}
		_ = sleep(ctx, linger)
		if err := o.flush(ctx); err != nil {
			return err
		}
	}
}

func (o *Outbox) flush(ctx context.Context) error {
	for {
		o.mu.Lock()
		if len(o.queue) == 0 {
			o.mu.Unlock()
			return nil
		}
		batch := o.queue[0]
		o.queue[0], o.queue = record.Batch{}, o.queue[1:]
		o.mu.Unlock()

		if err := o.publisher.Publish(ctx, o.cluster, batch); err != nil {
			return fmt.Errorf("the last records of %s were not sent, and that time will show as a gap: %w", o.cluster, err)
		}
		<-o.slots
	}
}
