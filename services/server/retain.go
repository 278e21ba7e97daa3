package server

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/fleetline/fleetline/queries/retention"
)

const retentionInterval, retentionRetry = time.Hour, time.Minute

// retainAlways removes what is past its retention until ctx ends.
func (n *Node) retainAlways(ctx context.Context) {
	failing := promauto.With(n.Metrics).NewGauge(prometheus.GaugeOpts{
		Name: "fleetline_retention_failing", Help: "1 while old records that are due cannot be removed."})
	for wait := passInterval; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		if !n.migrated.Load() {
			continue
		}
		// Conclusions are frozen as their records expire, so they must be up to date by then.
		var outcome retention.Outcome
		err := n.pass(ctx)
		if err == nil {
			outcome, err = retention.Apply(ctx, n.Store, n.config.Retention, time.Now())
		}
		failing.Set(0)
		switch wait = retentionInterval; {
		case ctx.Err() != nil:
		case err != nil:
			wait = retentionRetry
			failing.Set(1)
			n.config.Log.Warn().Err(err).Msg("old records are not removed yet; retrying")
		case outcome != retention.Outcome{}:
			n.config.Log.Info().Uint64("changes", outcome.Expired).Uint64("findings", outcome.Forgotten).Msg("removed clusters' weeks that are past their retention")
		}
	}
}
