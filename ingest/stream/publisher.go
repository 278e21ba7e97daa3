package stream

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetline/fleetline/schema/record"
)

const (
	// headerRoom is left for headers, which count against the payload limit.
	headerRoom     = 1024
	smallestPart   = 1024
	largestPart    = 512 << 10
	attemptTimeout = 10 * time.Second
)

var errOverShare = errors.New("this cluster's share of the stream is full; if that lasts, check that a sink runs and can store")

// Publisher sends batches. It is safe for concurrent use.
type Publisher struct {
	js  jetstream.JetStream
	log zerolog.Logger
	// A new epoch for each publisher keeps message ids from repeating after a restart.
	epoch string

	mu        sync.Mutex
	sequences map[string]uint64
}

// NewPublisher starts an epoch.
func NewPublisher(js jetstream.JetStream, log zerolog.Logger) *Publisher {
	return &Publisher{js: js, log: log, epoch: rand.Text()[:16], sequences: map[string]uint64{}}
}

// Publish returns once the stream holds the batch. It retries until ctx
// ends, unless the connection is closed or the server's size limit is useless.
func (p *Publisher) Publish(ctx context.Context, cluster string, batch record.Batch) error {
	body, err := Encode(batch)
	if err != nil {
		return err
	}
	return p.Forward(ctx, cluster, batch, body)
}

// Forward is Publish for a batch that has been encoded already.
func (p *Publisher) Forward(ctx context.Context, cluster string, batch record.Batch, body []byte) error {
	p.mu.Lock()
	p.sequences[cluster]++
	envelope := Envelope{Cluster: cluster, Epoch: p.epoch, Sequence: p.sequences[cluster], HasRequests: len(batch.Requests) > 0}
	p.mu.Unlock()
	return p.Send(ctx, envelope, body)
}

// Send is Forward for a caller that numbers its batches itself.
func (p *Publisher) Send(ctx context.Context, envelope Envelope, body []byte) (err error) {
	// A stream may have a limit of its own, and a restarted server a lower one.
	// Halving changes the number of parts, and so the batch's id.
	for size := min(max(int(p.js.Conn().MaxPayload())-headerRoom, smallestPart), largestPart); size >= smallestPart; size /= 2 {
		if err = p.sendParts(ctx, envelope, slices.Collect(slices.Chunk(body, size))); !tooLarge(err) {
			return err
		}
	}
	return fmt.Errorf("NATS refuses even the smallest part (%w); raise the server's max_payload or the stream's max_msg_size", err)
}

func tooLarge(err error) bool {
	var refusal *jetstream.APIError
	return errors.Is(err, nats.ErrMaxPayload) ||
		errors.As(err, &refusal) && refusal.ErrorCode == jetstream.JSErrCodeStreamMessageExceedsMaximum
}

func (p *Publisher) sendParts(ctx context.Context, envelope Envelope, parts [][]byte) error {
	envelope.Parts = len(parts)
	for i, part := range parts {
		envelope.Part = i + 1
		if err := p.sendPart(ctx, envelope, part); err != nil {
			return err
		}
	}
	return nil
}

// sendPart repeats the same message id, since a failed attempt may have been stored.
func (p *Publisher) sendPart(ctx context.Context, envelope Envelope, part []byte) error {
	retry := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Jitter: 1, Cap: 2500 * time.Millisecond, Steps: math.MaxInt}
	for warned := false; ; {
		attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
		_, err := p.js.PublishMsg(attempt, envelope.message(part))
		cancel()
		if err == nil {
			if warned {
				p.log.Info().Msg("publishing again")
			}
			return nil
		}
		if tooLarge(err) || errors.Is(err, nats.ErrConnectionClosed) {
			return fmt.Errorf("cannot publish: %w", err)
		}
		// A wait for the sink's next round is no news.
		routine := overShare(err) && retry.Duration < retry.Cap
		switch {
		case overShare(err):
			err = errOverShare
		case !p.js.Conn().IsConnected():
			err = errors.New("not connected to NATS; check --nats and that the server is running")
		case errors.Is(err, jetstream.ErrNoStreamResponse):
			err = errors.New("NATS has no stream " + Name + "; start `fleetline sink`, which creates it")
		}
		if !warned && !routine && ctx.Err() == nil {
			warned = true
			p.log.Warn().Err(err).Msg("cannot publish; retrying")
		}
		if sleep(ctx, retry.Step()) != nil {
			return fmt.Errorf("cannot publish: %w", err)
		}
	}
}
