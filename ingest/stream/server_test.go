package stream

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/record"
)

const patience, poll = 30 * time.Second, 5 * time.Millisecond

// broker is a nats-server that can be stopped and started again, and a client of it.
type broker struct {
	t       *testing.T
	options server.Options
	server  *server.Server
	js      jetstream.JetStream
	log     lockedBuffer
}

func startBroker(t *testing.T, options server.Options) *broker {
	options.Host, options.Port, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, true
	options.JetStream, options.StoreDir = true, t.TempDir()
	b := &broker{t: t, options: options}
	b.start()
	t.Cleanup(b.stop)
	return b
}

// startStream gives a broker with the stream on it and a client that reconnects at once.
func startStream(t *testing.T, options server.Options) *broker {
	b := startBroker(t, options)
	b.js = b.connect()
	b.consumer()
	return b
}

func (b *broker) start() {
	var err error
	b.server, err = server.NewServer(b.options.Clone())
	require.NoError(b.t, err)
	b.server.Start()
	require.True(b.t, b.server.ReadyForConnections(patience))
	b.options.Port = b.server.Addr().(*net.TCPAddr).Port
}

func (b *broker) stop() {
	b.server.Shutdown()
	b.server.WaitForShutdown()
}

func (b *broker) connect(options ...nats.Option) jetstream.JetStream {
	conn, err := Connect(b.server.ClientURL(), zerolog.New(&b.log),
		append(options, nats.CustomReconnectDelay(func(int) time.Duration { return poll }))...)
	require.NoError(b.t, err)
	b.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(b.t, err)
	return js
}

func (b *broker) publisher() *Publisher { return NewPublisher(b.js, zerolog.New(&b.log)) }

func (b *broker) consumer() jetstream.Consumer {
	consumer, err := Consumer(b.t.Context(), b.js)
	require.NoError(b.t, err)
	return consumer
}

func (b *broker) limit(change func(*jetstream.StreamConfig)) {
	queue, err := b.js.Stream(b.t.Context(), Name)
	require.NoError(b.t, err)
	config := queue.CachedInfo().Config
	change(&config)
	_, err = b.js.UpdateStream(b.t.Context(), config)
	require.NoError(b.t, err)
}

func (b *broker) awaitLog(text string) {
	b.t.Helper()
	require.Eventually(b.t, func() bool { return strings.Contains(b.log.String(), text) }, patience, poll, "the log lacks %q", text)
}

// delivery is a whole batch, with the envelope of its last part.
type delivery struct {
	Envelope
	batch record.Batch
}

// drain takes and acknowledges all that the stream holds.
func (b *broker) drain() []delivery {
	consumer := b.consumer()
	var deliveries []delivery
	bodies := map[string][]byte{}
	queue, err := b.js.Stream(b.t.Context(), Name)
	require.NoError(b.t, err)
	for range queue.CachedInfo().State.Msgs {
		message, err := consumer.Next()
		require.NoError(b.t, err)
		require.NoError(b.t, message.DoubleAck(b.t.Context()))
		envelope, err := ReadEnvelope(message.Subject(), message.Headers())
		require.NoError(b.t, err)
		id := envelope.Cluster + envelope.BatchID()
		if bodies[id] = append(bodies[id], message.Data()...); envelope.Part == envelope.Parts {
			batch, err := Decode(bodies[id])
			require.NoError(b.t, err)
			deliveries = append(deliveries, delivery{envelope, batch})
		}
	}
	return deliveries
}

func names(deliveries []delivery) []string {
	var all []string
	for _, d := range deliveries {
		for _, change := range d.batch.Changes {
			all = append(all, change.Name)
		}
	}
	return all
}

// batchOf holds one object with this many bytes that do not compress.
func batchOf(name string, size int) record.Batch {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return record.Batch{Changes: []record.Change{{
		Ref: record.Ref{Kind: "ConfigMap", Name: name, UID: name}, ResourceVersion: "1", Op: record.OpCreate, Source: "test",
		Time: time.Date(2026, 3, 2, 10, 0, 0, 123456000, time.UTC), Precision: record.Exact, ContentHash: 1<<64 - 1,
		Keyframe: fmt.Appendf(nil, `{"data":"%s"}`, base64.StdEncoding.EncodeToString(noise)),
	}}}
}

func inBackground(work func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	return done
}

func result(t *testing.T, done <-chan error) error {
	t.Helper()
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		require.FailNow(t, "the call did not return")
		return nil
	}
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *lockedBuffer) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *lockedBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
