package broker

import (
	"cmp"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/fleetline/fleetline/services/credentials/authority"
	"github.com/fleetline/fleetline/services/credentials/keypair"
)

// handshakeTimeout allows for a slow link, while a whole fleet is returning.
const handshakeTimeout = 10 * time.Second

func (c Config) options() (o *server.Options, err error) {
	o = &server.Options{ServerName: "fleetline", JetStream: true, StoreDir: c.Dir, NoSigs: true, DontListen: c.Listen == ""}
	if c.Listen != "" {
		if o.Host, o.Port, err = splitAddress(c.Listen, "--nats-listen"); err != nil {
			return nil, err
		}
	}
	if c.WebSocket != "" {
		// No browser has business here, and a page could otherwise reach a port on loopback.
		o.Websocket = server.WebsocketOpts{
			NoTLS: c.Authority == "", HandshakeTimeout: handshakeTimeout, AllowedOrigins: []string{"https://none.invalid"},
		}
		if o.Websocket.Host, o.Websocket.Port, err = splitAddress(c.WebSocket, "--nats-websocket"); err != nil {
			return nil, err
		}
	}
	if c.Authority != "" {
		if _, err := readTrust(c.Authority); err != nil {
			return nil, err
		}
		o.TLSTimeout, o.AuthTimeout = handshakeTimeout.Seconds(), handshakeTimeout.Seconds()
		if o.TLSConfig, err = keypair.Config(c.Authority.Path(authority.CertFile), c.Authority.Path(authority.CertKeyFile),
			c.Log); err != nil {
			return nil, err
		}
		if c.WebSocket != "" {
			o.Websocket.TLSConfig, o.Websocket.AuthTimeout = o.TLSConfig.Clone(), o.AuthTimeout
		}
	}
	return o, nil
}

func splitAddress(address, flag string) (host string, port int, err error) {
	host, number, err := net.SplitHostPort(address)
	if err == nil {
		port, err = strconv.Atoi(number)
	}
	if err != nil {
		return "", 0, fmt.Errorf("%q is not a host and a port number; check %s", address, flag)
	}
	return host, cmp.Or(port, server.RANDOM_PORT), nil
}
