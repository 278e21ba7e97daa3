package stream

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
)

// The stream and its one consumer, which all sinks share.
const (
	Name         = "FLEETLINE"
	ConsumerName = "sink"
)

// AckWait is how long a silent sink keeps a message.
const AckWait = 30 * time.Second

// Connect fails if the server cannot be reached now, and afterwards reconnects for ever.
func Connect(servers string, log zerolog.Logger, options ...nats.Option) (*nats.Conn, error) {
	var hosts []string
	for server := range strings.SplitSeq(servers, ",") {
		if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		address, err := url.Parse(server)
		if err != nil {
			// The parser's error would quote the password.
			return nil, errors.New("the NATS address is not a URL; write it as nats://host:4222")
		}
		hosts = append(hosts, address.Host)
	}
	conn, err := nats.Connect(servers, append([]nats.Option{
		nats.Name("fleetline"),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(20 * time.Second),
		// The publisher keeps what is unsent. The client's own buffer would only repeat it.
		nats.ReconnectBufSize(-1),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn().Err(err).Msg("lost the connection to NATS; reconnecting")
			}
		}),
		// A denied publish looks like a timeout everywhere else.
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn().Err(err).Msg("NATS reports an error") }),
	}, options...)...)
	if err != nil {
		return nil, fmt.Errorf("cannot use NATS at %s (%w); check --nats and that the server is running", strings.Join(hosts, ", "), err)
	}
	return conn, nil
}

// Consumer creates the stream and its consumer, unless they exist: an operator's own limits are left alone.
func Consumer(ctx context.Context, js jetstream.JetStream) (jetstream.Consumer, error) {
	_, err := js.CreateStream(ctx, jetstream.StreamConfig{
		Name:      Name,
		Subjects:  []string{subjectPrefix + "*"},
		Storage:   jetstream.FileStorage,
		Retention: jetstream.WorkQueuePolicy,
		// A full stream must refuse new batches, not drop ones that are not stored yet.
		Discard: jetstream.DiscardNew,
	})
	if err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return nil, fmt.Errorf("cannot create the stream %s (%w); start nats-server with JetStream enabled (-js)", Name, err)
	}
	return js.CreateOrUpdateConsumer(ctx, Name, jetstream.ConsumerConfig{
		Durable:   ConsumerName,
		AckPolicy: jetstream.AckExplicitPolicy,
		AckWait:   AckWait,
		// Any limit would turn a database outage into loss.
		MaxDeliver:    -1,
		MaxAckPending: 20_000,
	})
}

// WaitStored returns once sinks have acknowledged all that was in the stream
// at the call. It gives up when they make no progress for patience.
func WaitStored(ctx context.Context, js jetstream.JetStream, patience time.Duration) error {
	queue, err := js.Stream(ctx, Name)
	if err != nil {
		return err
	}
	state := queue.CachedInfo().State
	last, progressed := state.LastSeq, time.Now()
	for state.Msgs > 0 && state.FirstSeq <= last {
		if time.Since(progressed) > patience {
			return fmt.Errorf("no sink has stored anything for %s; the records are safe in NATS, and appear once `fleetline sink` runs", patience)
		}
		if err := sleep(ctx, 20*time.Millisecond); err != nil {
			return err
		}
		info, err := queue.Info(ctx)
		if err != nil {
			return err
		}
		if info.State.FirstSeq != state.FirstSeq {
			progressed = time.Now()
		}
		state = info.State
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
