package server

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/fleetline/fleetline/queries/retention"
	"github.com/fleetline/fleetline/services/internal/pause"
)

const retentionInterval, retentionRetry = time.Hour, time.Minute

// retainAlways removes what is past its retention until ctx ends.
func (inst *Instance) retainAlways(ctx context.Context) {
	failing := promauto.With(inst.Metrics).NewGauge(prometheus.GaugeOpts{
		Name: "fleetline_retention_failing", Help: "1 while old records that are due cannot be removed."})
	for wait := passInterval; pause.For(ctx, wait); {
		if !inst.migrated.Load() {
			continue
		}
		// Conclusions are frozen as their records expire, so they must be up to date by then.
		var outcome retention.Outcome
		err := inst.pass(ctx)
		if err == nil {
			outcome, err = retention.Apply(ctx, inst.Store, inst.config.Retention, time.Now())
		}
		failing.Set(0)
		switch wait = retentionInterval; {
		case ctx.Err() != nil:
		case err != nil:
			wait = retentionRetry
			failing.Set(1)
			inst.config.Log.Warn().Err(err).Msg("old records are not removed yet; retrying")
		case outcome != retention.Outcome{}:
			inst.config.Log.Info().Uint64("changes", outcome.Expired).Uint64("findings", outcome.Forgotten).
				Msg("removed clusters' weeks that are past their retention")
		}
	}
}
