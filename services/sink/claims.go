package sink

import (
	"context"
	"sync"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/services/internal/pause"
)

// claims are the messages that a sink has fetched and not yet acknowledged.
type claims struct{ held sync.Map }

func (c *claims) add(message jetstream.Msg)    { c.held.Store(message, nil) }
func (c *claims) remove(message jetstream.Msg) { c.held.Delete(message) }

// keep stops the server from delivering them again while the store is slow or down.
func (c *claims) keep(ctx context.Context) {
	for pause.For(ctx, stream.AckWait/3) {
		for message := range c.held.Range {
			_ = message.(jetstream.Msg).InProgress()
		}
	}
}

// giveUp spares another sink the wait for them to time out.
func (c *claims) giveUp() {
	for message := range c.held.Range {
		_ = message.(jetstream.Msg).Nak()
	}
	c.held.Clear()
}
