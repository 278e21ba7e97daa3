// Package shipper watches clusters and publishes their records on the stream.
package shipper

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/fleetline/fleetline/ingest/redact"
	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/ingest/watch"
	"github.com/fleetline/fleetline/schema/record"
)

// flushTimeout fits within a Pod's default grace period.
const flushTimeout = 10 * time.Second

// Config says what to record, and where to send it.
type Config struct {
	Clusters  []Cluster
	Rules     watch.Rules
	HashKey   []byte
	Heartbeat time.Duration
	Stream    jetstream.JetStream
	Metrics   prometheus.Registerer
	Log       zerolog.Logger
}

// Shipper records some clusters.
type Shipper struct {
	config   Config
	watchers []*watch.Watcher
	records  *prometheus.CounterVec
	stream   *observedStream
}

// Connect fails unless every cluster answers and accepts its credentials.
func Connect(ctx context.Context, config Config) (*Shipper, error) {
	routeKlog(config.Log)
	s := &Shipper{config: config, watchers: make([]*watch.Watcher, len(config.Clusters))}
	group, ctx := errgroup.WithContext(ctx)
	for i, cluster := range config.Clusters {
		group.Go(func() (err error) {
			s.watchers[i], err = watch.Connect(ctx, watch.Config{
				REST: cluster.REST, Rules: config.Rules, Redactor: redact.New(config.HashKey, cluster.Name),
				Heartbeat: config.Heartbeat, Log: config.Log.With().Str("cluster", cluster.Name).Logger(),
			})
			if err != nil {
				return fmt.Errorf("cluster %s: %w", cluster.Name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	s.stream = observe(config.Stream, config.Metrics)
	s.registerMetrics()
	return s, nil
}

func (s *Shipper) registerMetrics() {
	register := promauto.With(s.config.Metrics)
	s.records = register.NewCounterVec(prometheus.CounterOpts{
		Name: "fleetline_shipper_records_total", Help: "Records queued for the stream."}, []string{"cluster"})
	for i, cluster := range s.config.Clusters {
		register.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "fleetline_shipper_recording", Help: "1 while the cluster is listed and its API server answers.",
			ConstLabels: prometheus.Labels{"cluster": cluster.Name},
		}, func() float64 {
			if s.watchers[i].Ready() {
				return 1
			}
			return 0
		})
	}
}

// Run records until ctx ends, and then sends what it still holds.
func (s *Shipper) Run(ctx context.Context) error {
	sending, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	context.AfterFunc(ctx, func() { time.AfterFunc(flushTimeout, giveUp) })

	publisher := stream.NewPublisher(s.stream, s.config.Log)
	ctx, stopAll := context.WithCancel(ctx)
	defer stopAll()
	failures := make([]error, len(s.watchers))
	var running sync.WaitGroup
	for i, watcher := range s.watchers {
		name := s.config.Clusters[i].Name
		outbox, watched, records := stream.NewOutbox(publisher, name), make(chan struct{}), s.records.WithLabelValues(name)
		// Adding waits for room while the outbox sends, and no longer.
		adding, refuse := context.WithCancel(sending)
		running.Go(func() {
			defer close(watched)
			watcher.Run(ctx, func(batch record.Batch) error {
				records.Add(float64(batch.Len()))
				return outbox.Add(adding, batch)
			})
		})
		running.Go(func() {
			failures[i] = outbox.Run(sending, watched)
			stopAll()
			refuse()
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

// Ready says what keeps any cluster from being recorded, or returns nil.
func (s *Shipper) Ready() error {
	var waiting []string
	for i, watcher := range s.watchers {
		if !watcher.Ready() {
			waiting = append(waiting, s.config.Clusters[i].Name)
		}
	}
	switch {
	case !s.config.Stream.Conn().IsConnected():
		return errors.New("not connected to NATS")
	case s.stream.failing.Load():
		return errors.New("NATS does not take the records; the log says why")
	case len(waiting) > 0:
		return fmt.Errorf("still being listed, or not answering: %s", strings.Join(waiting, ", "))
	}
	return nil
}
