package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/queries/analyser"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/engine"
	"github.com/fleetline/fleetline/services/internal/folder"
	"github.com/fleetline/fleetline/services/internal/monitor"
	"github.com/fleetline/fleetline/services/server/api"
	"github.com/fleetline/fleetline/services/server/broker"
	"github.com/fleetline/fleetline/services/server/page"
	"github.com/fleetline/fleetline/services/sink"
)

const (
	// A stopping service stores and analyses its last records for at most this long. The rest wait in the stream.
	lastCatchUp = 10 * time.Second
	// A one-shot holder stays for other commands' running requests.
	oneShotGrace = api.RequestTimeout
	engineFolder = "clickhouse"
)

// Open starts the parts. If another process holds the data folder, it returns a *folder.HeldError.
func Open(ctx context.Context, config Config) (*Node, error) {
	n := &Node{config: config, Metrics: monitor.NewRegistry()}
	for _, step := range []func(context.Context) error{n.holdFolder, n.openStore, n.openSQLStore, n.openStream, n.startSink, n.startAnalyser, n.startAPI} {
		if err := step(ctx); err != nil {
			n.Close()
			return nil, err
		}
	}
	return n, nil
}

func (n *Node) holdFolder(ctx context.Context) error {
	if !n.config.holdsFolder() {
		return nil
	}
	if n.config.embedsEngine() {
		// First, so that a machine without the engine gets no folder that looks like a database.
		if _, err := engine.FindLibrary(); err != nil {
			return err
		}
	}
	data, err := folder.Find(n.config.Data)
	if err != nil {
		return err
	}
	holder := folder.Holder{Command: n.config.Command, Leaving: n.config.OneShot, Stream: record.Digest(n.config.NATS)}
	if n.config.OneShot {
		n.hold, err = data.TryHold(holder)
	} else {
		n.hold, err = data.Hold(ctx, holder)
	}
	if err == nil {
		n.onClose(n.hold.Release)
	}
	return err
}

func (n *Node) openStore(ctx context.Context) (err error) {
	if n.config.embedsEngine() {
		n.Store, err = n.openEmbeddedStore()
	} else {
		n.Store, err = store.OpenServer(ctx, n.config.ClickHouse)
	}
	if err == nil {
		n.onClose(func() { _ = n.Store.Close() })
		n.ReadyWhen(n.Migrated)
	}
	return err
}

func (n *Node) openSQLStore(ctx context.Context) (err error) {
	if n.config.SQLClickHouse == "" {
		return nil
	}
	if n.sqlStore, err = store.OpenServer(ctx, n.config.SQLClickHouse); err != nil {
		return fmt.Errorf("--sql-clickhouse: %w", err)
	}
	n.onClose(func() { _ = n.sqlStore.Close() })
	if n.sqlStore.Database() != n.Store.Database() {
		return fmt.Errorf("--sql-clickhouse names the database %s, and --clickhouse %s; they should differ only in their user", n.sqlStore.Database(), n.Store.Database())
	}
	return nil
}

func (n *Node) openEmbeddedStore() (*store.Store, error) {
	dir, err := n.hold.Subfolder(engineFolder)
	if err != nil {
		return nil, err
	}
	embedded, err := engine.OpenCapped(dir, cmp.Or(n.config.EngineMemory, engine.DefaultMemory))
	if err != nil {
		return nil, err
	}
	n.onClose(embedded.Close)
	return store.OpenEmbedded(embedded, store.DefaultDatabase)
}

func (n *Node) openStream(ctx context.Context) (err error) {
	var conn *nats.Conn
	switch {
	case n.config.embedsBroker():
		conn, err = n.startBroker(ctx)
	case n.config.NATS != "":
		conn, err = n.config.NATSAccess.Connect(n.config.NATS, n.config.Log)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	n.onClose(conn.Close)
	if n.Stream, err = jetstream.New(conn); err != nil {
		return err
	}
	n.publisher = stream.NewPublisher(n.Stream, n.config.Log)
	return nil
}

func (n *Node) startBroker(ctx context.Context) (*nats.Conn, error) {
	dir, err := n.brokerDir()
	if err != nil {
		return nil, err
	}
	server, err := broker.Start(ctx, broker.Config{Dir: dir, Listen: n.config.NATSListen, WebSocket: n.config.NATSWebSocket, Authority: n.config.Authority, Log: n.config.Log})
	if err != nil {
		return nil, err
	}
	n.broker = server
	n.onClose(server.Stop)
	if n.config.NATSListen != "" {
		n.config.Log.Info().Str("nats", server.URL()).Msg("taking records from shippers")
	}
	if n.config.NATSWebSocket != "" {
		n.config.Log.Info().Str("websocket", server.WebSocketURL()).Msg("taking records from shippers")
	}
	return server.Connect()
}

func (n *Node) brokerDir() (string, error) {
	switch {
	case n.config.embedsEngine():
		return n.hold.Subfolder("nats")
	case n.hold != nil:
		// Apart, so that a later command does not drain these records into the embedded engine.
		return n.hold.Subfolder("nats-for-server")
	}
	dir, err := os.MkdirTemp("", "fleetline-nats-")
	n.onClose(func() { _ = os.RemoveAll(dir) })
	return dir, err
}

func (n *Node) startSink(ctx context.Context) (err error) {
	if !n.config.runsSink() {
		err := n.Store.CheckVersion(ctx)
		n.migrated.Store(err == nil)
		if errors.Is(err, store.ErrNotMigrated) && n.config.runsAnalyser() {
			n.config.Log.Info().Msg("waiting for `fleetline sink` to set up the database")
			return nil
		}
		return err
	}
	n.sink, err = sink.Open(ctx, sink.Config{
		Stream: n.Stream, Store: n.Store, Tables: n.config.Tables, Metrics: n.Metrics, Log: n.config.Log,
		StreamSize: n.config.StreamSize, StreamShare: n.config.StreamShare, StreamReplicas: n.config.StreamReplicas,
	})
	if err != nil {
		return err
	}
	n.migrated.Store(true)
	n.ReadyWhen(n.sink.Ready)
	n.start(n.sink.Run)
	return nil
}

func (n *Node) startAnalyser(ctx context.Context) error {
	if !n.config.runsAnalyser() {
		n.analyser = n.newAnalyser(analyser.Settings{Catalogues: n.config.Analysis.Catalogues})
		if n.config.OneShot && n.hold != nil {
			// The last holder may have been killed with records in the stream.
			n.catchUpOrWarn(ctx)
		}
		return ctx.Err()
	}
	n.analyser = n.newAnalyser(n.config.Analysis)
	if n.config.embedsBroker() {
		n.onClose(func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastCatchUp)
			defer cancel()
			n.catchUpOrWarn(ctx)
		})
	}
	n.Metrics.MustRegister(census{n})
	n.start(n.analyseAlways)
	n.start(n.retainAlways)
	return nil
}

// catchUpOrWarn does not fail, so that what is stored can still be read when, say, the disk is full.
func (n *Node) catchUpOrWarn(ctx context.Context) {
	if err := n.CatchUp(ctx); err != nil && !errors.Is(err, context.Canceled) {
		n.config.Log.Warn().Err(err).Msg("the latest records are not analysed yet")
	}
}

func (n *Node) startAPI(context.Context) error {
	log := n.config.Log
	if n.config.OneShot {
		// The command prints a failed request's error itself.
		log = log.Level(zerolog.Disabled)
	}
	n.Handler = api.Handler(api.Config{
		Store: n.Store, SQLStore: n.sqlStore, Pipeline: n, Report: n.config.Report, Ready: n.Ready, Metrics: n.Metrics, Log: log,
		Page: page.Handler(n.Store, n.config.Report.URL),
	})
	n.Local = api.WithAdmin(n.Handler, n)
	if n.hold == nil {
		return nil
	}
	socket, err := n.hold.Listen()
	if err != nil {
		return err
	}
	grace := monitor.Grace
	if n.config.OneShot {
		grace = oneShotGrace
	}
	n.start(func(ctx context.Context) {
		if err := monitor.Serve(ctx, socket, n.Local, grace, log); err != nil {
			n.config.Log.Error().Err(err).Msg("the data folder's socket failed")
		}
	})
	return nil
}
