// Package broker runs nats-server, with JetStream on disk, inside the process.
package broker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/services/credentials/authority"
)

const startTimeout = time.Minute

// Config says where the server keeps its messages, and who may reach it.
type Config struct {
	Dir string
	// Listen is a host:port for other processes. Without it the server opens no port.
	Listen string
	// WebSocket is a second host:port, for shippers behind an HTTP proxy.
	WebSocket string
	// Authority, if set, makes both ask for its credentials, over TLS.
	Authority authority.Folder
	Log       zerolog.Logger
}

// Broker is a running server.
type Broker struct {
	config  Config
	options *server.Options
	// server is replaced when it has failed.
	server      atomic.Pointer[server.Server]
	stopMending func()
}

// Start returns once the server takes connections.
func Start(ctx context.Context, config Config) (*Broker, error) {
	options, err := config.options()
	if err != nil {
		return nil, err
	}
	b := &Broker{config: config, options: options}
	if err := b.start(ctx); err != nil {
		return nil, fmt.Errorf("the embedded NATS server does not start (%w); check --nats-listen, "+
			"and that %s is writable and has free space", err, config.Dir)
	}
	if address, listens := b.server.Load().Addr().(*net.TCPAddr); listens {
		options.Port = address.Port
	}
	if config.WebSocket != "" {
		_, options.Websocket.Port, _ = splitAddress(strings.SplitN(b.WebSocketURL(), "://", 2)[1], "")
	}
	mending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { b.mendAlways(mending) })
	if config.Authority != "" {
		running.Go(func() { b.followTrust(mending) })
	}
	b.stopMending = func() {
		cancel()
		running.Wait()
	}
	return b, nil
}

func (b *Broker) start(ctx context.Context) error {
	options := b.options.Clone()
	if err := b.config.trust(options); err != nil {
		return err
	}
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	log := &serverLog{log: b.config.Log, fatal: make(chan error, 1)}
	s.SetLogger(log, false, false)
	s.Start()
	b.server.Store(s)
	if err = b.awaitReady(ctx, log.fatal); err == nil {
		err = b.forgetDeliveries(ctx)
	}
	if err != nil {
		b.shutDown()
	}
	return err
}

func (b *Broker) awaitReady(ctx context.Context, fatal <-chan error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		ready := b.server.Load().ReadyForConnections(50 * time.Millisecond)
		select {
		case err := <-fatal:
			return err
		default:
		}
		if ready || ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// forgetDeliveries drops the consumer, so that what a killed process had taken
// is delivered again now and not after stream.AckWait. A work queue keeps the messages.
func (b *Broker) forgetDeliveries(ctx context.Context) error {
	conn, err := b.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	err = js.DeleteConsumer(ctx, stream.Name, stream.ConsumerName)
	if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrConsumerNotFound) {
		return nil
	}
	return err
}

// Connect makes a connection that needs no port.
func (b *Broker) Connect() (*nats.Conn, error) {
	var access stream.Access
	if b.config.Authority != "" {
		access.Credential = b.config.Authority.Path(authority.ServiceFile)
	}
	// Nothing leaves the process, so there is nothing for TLS to protect.
	return access.Connect("nats://embedded", b.config.Log, nats.InProcessServer(b), func(o *nats.Options) error {
		o.Secure, o.RootCAsCB = false, nil
		return nil
	})
}

// InProcessConn lets a connection come back to the server that has replaced its first.
func (b *Broker) InProcessConn() (net.Conn, error) { return b.server.Load().InProcessConn() }

// URL is the address for other processes, if Config.Listen was set.
func (b *Broker) URL() string { return b.server.Load().ClientURL() }

// WebSocketURL is the address for other processes, if Config.WebSocket was set.
func (b *Broker) WebSocketURL() string { return b.server.Load().WebsocketURL() }

// Stop returns once the server's files are closed.
func (b *Broker) Stop() {
	b.stopMending()
	b.shutDown()
}

func (b *Broker) shutDown() {
	b.server.Load().Shutdown()
	b.server.Load().WaitForShutdown()
}
