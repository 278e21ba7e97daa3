// Package sink moves records from the stream into the store.
//
// A message is acknowledged only once it is stored: as records, as a fragment,
// or in quarantine. An outage of the store therefore delays records and loses none.
package sink

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/store"
)

const (
	// A round takes at most this many messages, or about this many bytes of them.
	roundMessages = 5000
	roundBytes    = 8 << 20
	// One request asks for few enough to stay under the client's 64 MiB of pending messages.
	fetchMessages = 50
	fetchWait     = 5 * time.Second

	// Each insert makes a part to merge, so the busier the stream, the longer records gather.
	shortestRound  = 200 * time.Millisecond
	longestRound   = time.Second
	timePerMessage = 10 * time.Millisecond
	// A file comes in few and full messages, and far faster than any cluster writes.
	importRound = 3 * time.Second
	fullMessage = 8 << 10
)

var errDisconnected = errors.New("not connected to NATS")

// Config connects a sink to its two ends.
type Config struct {
	Stream jetstream.JetStream
	Store  *store.Store
	Tables store.TableEngine
	// StreamSize, unless 0, replaces the stream's limit in bytes.
	StreamSize int64
	// StreamReplicas, unless 0, is how many servers keep the stream.
	StreamReplicas int
	Metrics        prometheus.Registerer
	Log            zerolog.Logger
}

// Sink is one of any number that share the stream's consumer.
type Sink struct {
	config   Config
	consumer jetstream.Consumer
	metrics  metrics
	trouble  atomic.Pointer[error]
	hurry    chan struct{}
	// busySince is when the insert that is under way began.
	busySince atomic.Pointer[time.Time]
	// storing is held for each insert, and by Pause.
	storing sync.Mutex
}

// Open migrates the store and creates the stream. The sink takes no message until Run.
func Open(ctx context.Context, config Config) (*Sink, error) {
	if err := config.Store.Migrate(ctx, config.Tables); err != nil {
		return nil, err
	}
	consumer, err := config.prepareStream(ctx)
	if err != nil {
		return nil, err
	}
	registerBacklog(config.Metrics, config.Stream)
	return &Sink{config: config, consumer: consumer, metrics: newMetrics(config.Metrics), hurry: make(chan struct{}, 1)}, nil
}

func (c Config) prepareStream(ctx context.Context) (jetstream.Consumer, error) {
	consumer, err := stream.ReplicatedConsumer(ctx, c.Stream, c.StreamReplicas)
	if err == nil && c.StreamSize > 0 {
		err = stream.Limit(ctx, c.Stream, c.StreamSize)
	}
	if err != nil {
		return nil, err
	}
	if queue, err := c.Stream.Stream(ctx, stream.Name); err == nil {
		if setting := stream.Discards(queue.CachedInfo().Config); setting != "" {
			c.Log.Warn().Str("setting", setting).Msg("the stream may drop records that are not stored yet, which shippers must then send again")
		}
	}
	return consumer, nil
}

// Run stores messages until ctx ends. Failures are retried, and show in Ready.
func (s *Sink) Run(ctx context.Context) {
	if answering, err := stream.AnswerReceipts(s.config.Stream.Conn(), (&receipts{db: s.config.Store}).look); err != nil {
		s.config.Log.Warn().Err(err).Msg("cannot answer shippers, so they cannot send again what the stream loses")
	} else {
		defer func() { _ = answering.Unsubscribe() }()
	}
	// With a backlog, one round is fetched and decoded while the one before is inserted.
	var rounds errgroup.Group
	rounds.SetLimit(2)
	for ctx.Err() == nil {
		messages, full, err := s.fetch(ctx)
		began := time.Now()
		if len(messages) > 0 {
			release := keepClaimed(messages)
			rounds.Go(func() error {
				defer release()
				s.storeRound(ctx, messages)
				return nil
			})
		}
		if !full || err != nil {
			_ = rounds.Wait()
		}
		switch {
		case ctx.Err() != nil:
		case err != nil:
			if !s.config.Stream.Conn().IsConnected() {
				err = errDisconnected
			}
			s.report(fmt.Errorf("cannot read the stream: %w", err))
			pause(ctx, time.Second)
			// A NATS server that lost its disk comes back without the stream.
			if consumer, err := s.config.prepareStream(ctx); err == nil {
				s.consumer = consumer
				s.report(nil)
			}
		case len(messages) == 0:
			// The stream answers again, though a NATS cluster without its leader may have refused to prepare it.
			s.report(nil)
		case !full:
			gather := min(max(time.Duration(len(messages))*timePerMessage, shortestRound), longestRound)
			var hurry chan struct{}
			if partOfAFile(messages[len(messages)-1]) {
				gather, hurry = importRound, s.hurry
			}
			select {
			case <-ctx.Done():
			case <-hurry:
			case <-time.After(gather - time.Since(began)):
			}
		}
	}
	_ = rounds.Wait()
	// Acknowledgements are sent in the background.
	_ = s.config.Stream.Conn().FlushTimeout(time.Second)
}

// partOfAFile tells a large import from a spool's batches, which are numbered.
func partOfAFile(message jetstream.Msg) bool {
	envelope, _ := stream.ReadEnvelope(message.Subject(), message.Headers())
	return envelope.First == 0 && (envelope.HasRequests || len(message.Data()) >= fullMessage)
}

// Pause keeps this sink from writing until resume is called. Records wait in the stream.
func (s *Sink) Pause() (resume func()) {
	s.storing.Lock()
	return s.storing.Unlock
}

// Hurry ends the long wait for more of an import.
func (s *Sink) Hurry() {
	select {
	case s.hurry <- struct{}{}:
	default:
	}
}

// Ready says what keeps the sink from storing, or returns nil.
func (s *Sink) Ready() error {
	if !s.config.Stream.Conn().IsConnected() {
		return errDisconnected
	}
	if since := s.busySince.Load(); since != nil && time.Since(*since) > slowInsert {
		return fmt.Errorf("ClickHouse has not answered an insert for %s", time.Since(*since).Round(time.Second))
	}
	if trouble := s.trouble.Load(); trouble != nil {
		return *trouble
	}
	return nil
}

// report logs only the beginning and the end of trouble.
func (s *Sink) report(err error) {
	if err == nil {
		if s.trouble.Swap(nil) != nil {
			s.config.Log.Info().Msg("storing again")
		}
	} else if s.trouble.Swap(&err) == nil {
		s.config.Log.Warn().Err(err).Msg("records wait in the stream; retrying")
	}
}

// fetch waits for one message and adds those behind it.
func (s *Sink) fetch(ctx context.Context) (messages []jetstream.Msg, full bool, err error) {
	waiting, cancel := context.WithTimeout(ctx, fetchWait)
	defer cancel()
	size, asked := 0, 1
	batch, err := s.consumer.Fetch(asked, jetstream.FetchContext(waiting))
	for err == nil {
		before := len(messages)
		for message := range batch.Messages() {
			messages, size = append(messages, message), size+len(message.Data())
		}
		full = len(messages) >= roundMessages || size >= roundBytes
		if err = batch.Error(); err != nil || full || len(messages)-before < asked {
			break
		}
		asked = fetchMessages
		batch, err = s.consumer.FetchNoWait(asked)
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrTimeout) {
		err = nil
	}
	return messages, full, err
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
