package access

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/cli/client"
	"github.com/fleetline/fleetline/services/cli/importer"
	"github.com/fleetline/fleetline/services/internal/folder"
	"github.com/fleetline/fleetline/services/server"
	"github.com/fleetline/fleetline/services/server/api"
)

// Destination is where an import goes: always a stream with a sink behind it.
type Destination struct {
	importer.Publisher
	// stream is set when the records go straight to NATS.
	stream jetstream.JetStream
	// api is nil when nothing but NATS is known.
	api   *client.Client
	stops []func()
}

// OpenDestination publishes to a NATS server if one is given, and else through the API that config names.
func OpenDestination(ctx context.Context, config Config, natsURL string) (*Destination, error) {
	d := &Destination{}
	if natsURL != "" {
		if err := d.connect(ctx, config, natsURL); err != nil {
			d.Close()
			return nil, err
		}
		if config.Server == "" && config.ClickHouse == "" {
			// A one-shot sink would take a fleet's records into a laptop's folder, so none is started.
			d.api = holderStoringFrom(ctx, config.Data, natsURL)
			return d, nil
		}
	}
	c, stop, err := open(ctx, config, natsURL == "")
	if err != nil {
		d.Close()
		return nil, err
	}
	d.api, d.stops = c, append(d.stops, stop)
	if d.Publisher == nil {
		d.Publisher = c
	}
	return d, nil
}

func (d *Destination) connect(ctx context.Context, config Config, natsURL string) error {
	conn, err := config.NATS.Connect(natsURL, config.Log)
	if err != nil {
		return err
	}
	d.stops = append(d.stops, conn.Close)
	if d.stream, err = jetstream.New(conn); err != nil {
		return err
	}
	d.Publisher = stream.NewPublisher(d.stream, config.Log)
	switch _, err = d.stream.Stream(ctx, stream.Name); {
	case errors.Is(err, jetstream.ErrStreamNotFound):
		return fmt.Errorf("NATS has no stream %s; start `fleetline sink`, which creates it, and import again", stream.Name)
	case err != nil:
		return fmt.Errorf("cannot look at the stream %s (%w); check that NATS has JetStream enabled and lets this user ask, "+
			"or import through --server", stream.Name, err)
	}
	return nil
}

func holderStoringFrom(ctx context.Context, given, natsURL string) *client.Client {
	data, err := folder.Find(given)
	if err != nil || data.LastHolder().Stream != record.Digest(natsURL) {
		return nil
	}
	if c := dialing(data.Dial); answers(ctx, c) {
		return c
	}
	return nil
}

// Finish returns once all that was published is stored and analysed. With no
// analyser in reach it returns once all is stored, and the totals are nil.
func (d *Destination) Finish(ctx context.Context) (*api.Totals, error) {
	if d.stream != nil {
		if err := stream.WaitStored(ctx, d.stream, server.SinkPatience); err != nil {
			return nil, err
		}
	}
	if d.api == nil {
		return nil, nil
	}
	totals, err := d.api.Sync(ctx)
	return &totals, err
}

// Drain implements importer.Drainer.
func (d *Destination) Drain(ctx context.Context) error {
	_, err := d.Finish(ctx)
	return err
}

// API is nil when nothing but NATS is known.
func (d *Destination) API() *client.Client { return d.api }

// Close stops whatever was started for the import.
func (d *Destination) Close() {
	for _, stop := range d.stops {
		stop()
	}
}
