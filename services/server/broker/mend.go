package broker

import (
	"context"
	"time"
)

const (
	firstCheck, slowestCheck = time.Second, 15 * time.Second
	// While a stream is being made, the server reports it as one that could not be recovered.
	checksToBeSure = 5
)

// mendAlways restarts the server when it is unhealthy. After one failed write, as on a full disk, it would otherwise refuse every
// message for good.
func (b *Broker) mendAlways(ctx context.Context) {
	for wait, failed := firstCheck, 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		s := b.server.Load()
		health := s.Healthz(nil)
		if s.Running() && s.JetStreamEnabled() && health.Error == "" {
			wait, failed = firstCheck, 0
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
		wait = min(2*wait, slowestCheck)
	}
}
