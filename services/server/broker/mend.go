package broker

import (
	"context"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetline/fleetline/services/internal/pause"
)

// While a stream is being made, the server reports it as one that could not be recovered.
const checksToBeSure = 5

// Each restart doubles the time between checks, until one finds the server well.
var healthChecks = wait.Backoff{Duration: time.Second, Factor: 2, Cap: 15 * time.Second, Steps: math.MaxInt}

// mendAlways restarts the server when it is unhealthy. After one failed write, as on a full disk, it would otherwise refuse every
// message for good.
func (b *Broker) mendAlways(ctx context.Context) {
	for checks, failed := healthChecks, 0; pause.For(ctx, checks.Duration); {
		s := b.server.Load()
		health := s.Healthz(nil)
		if s.Running() && s.JetStreamEnabled() && health.Error == "" {
			checks, failed = healthChecks, 0
			continue
		}
		if failed++; failed < checksToBeSure {
			continue
		}
		b.config.Log.Warn().Str("reason", health.Error).Msg("restarting the embedded NATS server; check that its disk has room")
		b.shutDown()
		if err := b.start(ctx); err != nil && ctx.Err() == nil {
			b.config.Log.Warn().Err(err).Msg("the embedded NATS server does not start; retrying")
		}
		checks.Step()
	}
}
