package live

import (
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

// pipeline is a sink and a query service in processes of their own, on outside servers, with a tap on the stream.
type pipeline struct {
	natsURL, dsn, keyFile string
	js                    jetstream.JetStream
	db                    *store.Store
	serve                 *binary.Process

	mu       sync.Mutex
	messages []*nats.Msg
}

func startPipeline(t *testing.T) *pipeline {
	broker, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true,
	})
	require.NoError(t, err)
	broker.Start()
	t.Cleanup(broker.Shutdown)
	require.True(t, broker.ReadyForConnections(time.Minute))

	p := &pipeline{natsURL: broker.ClientURL(), dsn: storetest.DSN(t), keyFile: filepath.Join(t.TempDir(), "key")}
	conn, err := nats.Connect(p.natsURL)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	_, err = conn.Subscribe("fleetline.records.*", func(message *nats.Msg) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.messages = append(p.messages, message)
	})
	require.NoError(t, err)
	p.js, err = jetstream.New(conn)
	require.NoError(t, err)

	binary.Start(t, "sink", "--nats", p.natsURL, "--clickhouse", p.dsn).AwaitReady()
	p.serve = binary.Start(t, "serve", "--nats", p.natsURL, "--clickhouse", p.dsn)
	p.serve.AwaitReady()
	p.db = storetest.Connect(t, p.dsn)
	return p
}

func (p *pipeline) ship(t *testing.T, plane *controlplane.Plane, flags ...string) *binary.Process {
	shipper := binary.Command{Program: binary.ShipperPath(t)}.Start(t,
		append([]string{"--nats", p.natsURL, "--kubeconfig", plane.Kubeconfig, "--hash-key-file", p.keyFile, "--data", t.TempDir()},
			flags...)...)
	shipper.AwaitReady()
	return shipper
}

func (p *pipeline) await(t *testing.T, object *controlplane.Object) {
	eventually(t, func(c *assert.CollectT) {
		assert.NotEmpty(c, storetest.Rows(t, p.db,
			"SELECT 1 FROM changes WHERE uid = '"+string(object.GetUID())+"' AND resource_version = '"+object.GetResourceVersion()+"'"))
	})
}

// drain returns every message so far, once all are stored.
func (p *pipeline) drain(t *testing.T) []*nats.Msg {
	require.NoError(t, stream.WaitStored(t.Context(), p.js, time.Minute))
	queue, err := p.js.Stream(t.Context(), stream.Name)
	require.NoError(t, err)
	var messages []*nats.Msg
	eventually(t, func(c *assert.CollectT) {
		p.mu.Lock()
		defer p.mu.Unlock()
		messages = slices.Clone(p.messages)
		assert.GreaterOrEqual(c, uint64(len(messages)), queue.CachedInfo().State.LastSeq)
	})
	return messages
}
