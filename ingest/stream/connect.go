package stream

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
	"k8s.io/apimachinery/pkg/util/wait"
)

// connectTimeout allows for TLS over a slow link, to a server that a whole fleet is returning to.
const connectTimeout = 10 * time.Second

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
	// A failure that goes on is logged once a minute. The client calls its handlers one at a time.
	logged := map[string]time.Time{}
	seldom := func(err error, what string) {
		if message := what + "; " + advice(err); time.Since(logged[message]) > time.Minute {
			logged[message] = time.Now()
			log.Warn().Err(err).Msg(message)
		}
	}
	conn, err := nats.Connect(servers, append([]nats.Option{
		nats.Name("fleetline"),
		nats.Timeout(connectTimeout),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.CustomReconnectDelay(reconnectDelay),
		nats.PingInterval(20 * time.Second),
		// The publisher keeps what is unsent. The client's own buffer would only repeat it.
		nats.ReconnectBufSize(-1),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn().Err(err).Msg("lost the connection to NATS; reconnecting")
			}
		}),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				seldom(err, "cannot connect to NATS")
			}
		}),
		// A denied publish looks like a timeout everywhere else.
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if refused(err) {
				seldom(err, "NATS refuses this client")
			} else {
				log.Warn().Err(err).Msg("NATS reports an error")
			}
		}),
	}, options...)...)
	if err != nil {
		return nil, fmt.Errorf("cannot use NATS at %s (%w); %s", strings.Join(hosts, ", "), err, advice(err))
	}
	return conn, nil
}

// reconnectDelay spreads a fleet's return over more time, the longer the server was away.
func reconnectDelay(attempts int) time.Duration {
	const step, longest = 250 * time.Millisecond, 10 * time.Second
	return wait.Jitter(min(time.Duration(attempts)*step, longest), 1)
}
