package sink

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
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
