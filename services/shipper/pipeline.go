package shipper

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"

	"github.com/fleetline/fleetline/ingest/live"
	"github.com/fleetline/fleetline/ingest/object/redact"
	"github.com/fleetline/fleetline/ingest/stream/spool"
	"github.com/fleetline/fleetline/ingest/stream/uplink"
	"github.com/fleetline/fleetline/schema/record"
)

// pipeline is one cluster's way from its watches through its spool to the stream.
type pipeline struct {
	name            string
	watcher         *live.Watcher
	spool           *spool.Spool
	heartbeat       time.Duration
	records, resent prometheus.Counter
	log             zerolog.Logger
}

func openLine(ctx context.Context, config Config, cluster Cluster, counters counters) (_ *pipeline, err error) {
	l := &pipeline{
		name: cluster.Name, heartbeat: config.Heartbeat, log: config.Log.With().Str("cluster", cluster.Name).Logger(),
		records: counters.records.WithLabelValues(cluster.Name), resent: counters.resent.WithLabelValues(cluster.Name),
	}
	l.watcher, err = live.New(live.Config{
		REST: cluster.REST, Rules: config.Rules, Redactor: redact.New(config.HashKey, cluster.Name, config.Keep...),
		Heartbeat: config.Heartbeat, LoopBudget: config.LoopBudget, Dropped: counters.dropsOf(cluster.Name), Log: l.log,
	})
	if err != nil {
		return nil, err
	}
	if err := l.watcher.Check(ctx); err != nil && (!config.Patient || ctx.Err() != nil) {
		return nil, err
	} else if err != nil {
		l.log.Warn().Err(err).Msg("the API server does not answer; retrying")
	}

	if err = errors.New("there is no data folder"); config.Spools != "" {
		l.spool, err = spool.Open(spool.Path(config.Spools, cluster.Name), config.SpoolSize, l.log)
	}
	if errors.Is(err, spool.ErrNewer) {
		return nil, err
	} else if err != nil {
		l.log.Warn().Err(err).Msg("no spool on disk, so a restart loses what is unsent and sends every object again; " +
			"give this shipper a writable --data of its own")
		l.spool = spool.InMemory(config.SpoolSize, err, l.log)
	}
	l.registerGauges(config.Metrics)
	return l, nil
}

// countedJournal is the spool as the watcher sees it.
type countedJournal struct {
	*spool.Spool
	records prometheus.Counter
}

func (j countedJournal) Add(records record.Batch, notes map[string][]byte) {
	j.records.Add(float64(records.Len()))
	j.Spool.Add(records, notes)
}

// run records until watching ends, and sends until all is sent or sending ends.
func (l *pipeline) run(watching, sending context.Context, js jetstream.JetStream) error {
	watching, stop := context.WithCancel(watching)
	var running sync.WaitGroup
	watched := make(chan struct{})
	running.Go(func() { l.spool.Run(watching) })
	running.Go(func() {
		defer close(watched)
		l.watcher.Run(watching, countedJournal{l.spool, l.records})
		l.spool.Save()
	})
	err := uplink.New(uplink.Config{
		Cluster: l.name, Spool: l.spool, Stream: js, Heartbeat: l.heartbeat, Log: l.log,
		StartOver: l.watcher.StartOver, Resent: func(batches uint64) { l.resent.Add(float64(batches)) },
	}).Run(sending, watched)
	stop()
	running.Wait()

	if err = errors.Join(err, l.spool.AtRisk()); err != nil {
		return fmt.Errorf("cluster %s: %w", l.name, err)
	}
	if unsent := l.spool.Unsent(); unsent > 0 {
		l.log.Warn().Uint64("batches", unsent).Msg("not everything could be sent; the rest waits in the spool for the next start")
	}
	return nil
}
