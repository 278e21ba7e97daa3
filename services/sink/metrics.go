package sink

import (
	"context"
	"math"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/fleetline/fleetline/ingest/stream"
)

// What became of a message.
const (
	outcomeStored      = "stored"
	outcomeFragment    = "fragment"
	outcomeQuarantined = "quarantined"
)

type metrics struct {
	messages       *prometheus.CounterVec
	records        prometheus.Counter
	insertFailures prometheus.Counter
	insertSeconds  prometheus.Histogram
}

func newMetrics(registry prometheus.Registerer) metrics {
	register := promauto.With(registry)
	m := metrics{
		messages: register.NewCounterVec(prometheus.CounterOpts{
			Name: "fleetline_sink_messages_total", Help: "Messages acknowledged, by what became of them."}, []string{"outcome"}),
		records: register.NewCounter(prometheus.CounterOpts{
			Name: "fleetline_sink_records_total", Help: "Records stored, repeated ones included."}),
		insertFailures: register.NewCounter(prometheus.CounterOpts{
			Name: "fleetline_sink_insert_failures_total", Help: "Inserts that failed and are tried again."}),
		insertSeconds: register.NewHistogram(prometheus.HistogramOpts{
			Name: "fleetline_sink_insert_seconds", Help: "Time taken by the inserts that ClickHouse answered."}),
	}
	// An alert on an increase needs the series to exist before it.
	for _, outcome := range []string{outcomeStored, outcomeFragment, outcomeQuarantined} {
		m.messages.WithLabelValues(outcome)
	}
	return m
}

func registerBacklog(registry prometheus.Registerer, js jetstream.JetStream) {
	promauto.With(registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "fleetline_stream_backlog_messages", Help: "Messages that wait in the stream; NaN if NATS does not answer.",
	}, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		queue, err := js.Stream(ctx, stream.Name)
		if err != nil {
			return math.NaN()
		}
		return float64(queue.CachedInfo().State.Msgs)
	})
}
