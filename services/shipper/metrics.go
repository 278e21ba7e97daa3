package shipper

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/fleetline/fleetline/ingest/live"
)

type counters struct{ records, resent, drops *prometheus.CounterVec }

func newCounters(registry prometheus.Registerer) counters {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append([]string{"cluster"}, labels...))
	}
	return counters{
		records: counter("fleetline_shipper_records_total", "Records put in the spool."),
		resent:  counter("fleetline_shipper_resent_batches_total", "Batches sent again, since the store lacked them or had restarted."),
		drops:   counter("fleetline_shipper_dropped_total", "Versions, or their content, that were left out.", "reason"),
	}
}

func (c counters) dropsOf(cluster string) func(reason string) {
	// An alert on an increase needs the series to exist before it.
	for _, reason := range []string{
		live.DropHeartbeat, live.DropUpdate, live.DropCreation, live.DropDeletion, live.DropLoopContent, live.DropUnusable,
	} {
		c.drops.WithLabelValues(cluster, reason)
	}
	return func(reason string) { c.drops.WithLabelValues(cluster, reason).Inc() }
}

func (l *pipeline) registerGauges(registry prometheus.Registerer) {
	gauge := func(name, help string, value func() float64) {
		promauto.With(registry).NewGaugeFunc(prometheus.GaugeOpts{
			Name: name, Help: help, ConstLabels: prometheus.Labels{"cluster": l.name},
		}, value)
	}
	recording := func() bool {
		_, total := l.watcher.Failure()
		return l.watcher.Ready() && !total
	}
	gauge("fleetline_shipper_recording", "1 while the cluster is listed and can be watched.", oneIf(recording))
	gauge("fleetline_shipper_spool_ratio", "The share of the room for unsent records that is taken.", l.spool.Fullness)
	gauge("fleetline_shipper_spool_on_disk", "1 while unsent records would survive a restart.",
		oneIf(func() bool { return l.spool.Trouble() == nil }))
}

func oneIf(holds func() bool) func() float64 {
	return func() float64 {
		if holds() {
			return 1
		}
		return 0
	}
}
