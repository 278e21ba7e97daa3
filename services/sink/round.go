package sink

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// insertBytes bounds the decoded records that are held for one insert.
const insertBytes = 64 << 20

// delivery is a whole batch, with the message that completed it.
type delivery struct {
	store.Delivery
	message jetstream.Msg
	body    []byte
}

// storeRound returns once every message is stored and acknowledged, or ctx has ended.
func (s *Sink) storeRound(ctx context.Context, messages []jetstream.Msg) {
	if s.storeAll(ctx, messages) != nil {
		// Another sink need not wait for these to time out. Acknowledged ones ignore it.
		for _, message := range messages {
			_ = message.Nak()
		}
	}
}

// keepClaimed stops the server from delivering messages again while the store is slow or down.
func keepClaimed(messages []jetstream.Msg) (stop func()) {
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(stream.AckWait / 3):
				for _, message := range messages {
					_ = message.InProgress()
				}
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}

func (s *Sink) storeAll(ctx context.Context, messages []jetstream.Msg) error {
	var gathered []delivery
	size := 0
	for _, message := range messages {
		d, err := s.unpack(ctx, message)
		if err != nil {
			return err
		}
		if d == nil {
			continue
		}
		gathered, size = append(gathered, *d), size+d.Size()
		if size >= insertBytes {
			if err := s.write(ctx, gathered); err != nil {
				return err
			}
			gathered, size = nil, 0
		}
	}
	return s.write(ctx, gathered)
}

// unpack returns nil for a message that it has dealt with: a batch's fragment, or an unusable one.
func (s *Sink) unpack(ctx context.Context, message jetstream.Msg) (*delivery, error) {
	envelope, err := stream.ReadEnvelope(message.Subject(), message.Headers())
	d := delivery{message: message, body: message.Data()}
	d.Epoch, d.First, d.Last = store.Epoch{Cluster: envelope.Cluster, ID: envelope.Epoch}, envelope.First, envelope.Sequence
	if err != nil {
		return nil, s.quarantine(ctx, d, err)
	}
	if envelope.Parts > 1 {
		fragment := store.Fragment{Cluster: d.Cluster, Batch: envelope.BatchID(), Part: envelope.Part, Parts: envelope.Parts, Body: d.body}
		err := s.persist(ctx, func(ctx context.Context) (err error) {
			d.body, err = s.config.Store.Assemble(ctx, fragment)
			return err
		})
		if err != nil {
			return nil, err
		}
		if d.body == nil {
			s.acknowledge(message, outcomeFragment)
			return nil, nil
		}
	}
	if d.Batch, err = stream.Decode(d.body); err != nil {
		return nil, s.quarantine(ctx, d, err)
	}
	if stored, err := message.Metadata(); err == nil && !envelope.Sent.IsZero() {
		correctOffsets(&d.Batch, envelope.Sent.Sub(stored.Timestamp))
	}
	return &d, nil
}

// correctOffsets shows a cluster's clock as off when its shipper's, which it was measured against, is off with it.
func correctOffsets(batch *record.Batch, shipperAhead time.Duration) {
	// A link that stalls for longer than this is dropped, and the message stamped anew.
	const longestTransit = 2 * time.Minute
	if shipperAhead.Abs() <= longestTransit {
		return
	}
	correction := shipperAhead.Round(time.Second).Milliseconds()
	for i := range batch.Coverage {
		batch.Coverage[i].ClockOffsetMillis += correction
	}
	for i := range batch.Failures {
		batch.Failures[i].ClockOffsetMillis += correction
	}
}

// write halves a group that the store refuses, until the batch at fault stands alone.
func (s *Sink) write(ctx context.Context, group []delivery) error {
	if len(group) == 0 {
		return nil
	}
	deliveries := make([]store.Delivery, len(group))
	for i, d := range group {
		deliveries[i] = d.Delivery
	}
	var refusal error
	err := s.persist(ctx, func(ctx context.Context) error {
		err := s.config.Store.Deliver(ctx, deliveries)
		if blamesTheRows(err) {
			refusal, err = err, nil
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case refusal != nil && len(group) == 1:
		return s.quarantine(ctx, group[0], refusal)
	case refusal != nil:
		if err := s.write(ctx, group[:len(group)/2]); err != nil {
			return err
		}
		return s.write(ctx, group[len(group)/2:])
	}
	for _, d := range group {
		s.metrics.records.Add(float64(d.Len()))
		s.acknowledge(d.message, outcomeStored)
	}
	return nil
}

func (s *Sink) quarantine(ctx context.Context, d delivery, reason error) error {
	headers, _ := json.Marshal(d.message.Headers()) // A map of strings always marshals.
	rejected := []store.Rejected{{Subject: d.message.Subject(), Reason: reason.Error(), Headers: string(headers), Body: d.body}}
	if err := s.persist(ctx, func(ctx context.Context) error { return s.config.Store.Quarantine(ctx, rejected) }); err != nil {
		return err
	}
	s.config.Log.Warn().Str("subject", d.message.Subject()).AnErr("reason", reason).Msg("set a message aside; it is in the view quarantine")
	s.acknowledge(d.message, outcomeQuarantined)
	return nil
}

// acknowledge may be lost. The message then comes again, which doubles nothing.
func (s *Sink) acknowledge(message jetstream.Msg, outcome string) {
	s.metrics.messages.WithLabelValues(outcome).Inc()
	_ = message.Ack()
}
