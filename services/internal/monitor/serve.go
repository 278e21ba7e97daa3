package monitor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"
)

// The default addresses differ, so that all services can run on one machine.
const (
	ServeAddress     = "127.0.0.1:7470"
	SinkAddress      = "127.0.0.1:7471"
	ShipAddress      = "127.0.0.1:7472"
	DemoAddress      = "127.0.0.1:7473"
	RegistrarAddress = "127.0.0.1:7474"
)

// Grace is how long a stopping service lets running requests finish.
const Grace = 5 * time.Second

// Address is a flag that takes host:port.
type Address string

// Set implements pflag.Value.
func (a *Address) Set(value string) error {
	_, port, err := net.SplitHostPort(value)
	if err == nil {
		_, err = net.LookupPort("tcp", port)
	}
	if err != nil {
		return errors.New("write it as host:port, like " + ServeAddress)
	}
	*a = Address(value)
	return nil
}

func (a *Address) String() string { return string(*a) }

// Type implements pflag.Value.
func (*Address) Type() string { return "host:port" }

// IsLoopback reports whether only this machine can reach the address.
func (a *Address) IsLoopback() bool {
	host, _, _ := net.SplitHostPort(string(*a))
	return IsLoopbackHost(host)
}

// IsLoopbackHost takes a name or an IP address. It looks nothing up, since DNS could change its answer.
func IsLoopbackHost(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// Listen opens the address of --listen.
func Listen(address Address) (net.Listener, error) { return ListenAs("--listen", address) }

// ListenAs opens the address of another flag.
func ListenAs(flag string, address Address) (net.Listener, error) {
	listener, err := net.Listen("tcp", string(address))
	if err != nil {
		if failure, ok := errors.AsType[*net.OpError](err); ok {
			err = failure.Err
		}
		return nil, fmt.Errorf("cannot listen on %s (%w); choose another address with %s", address, err, flag)
	}
	return listener, nil
}

// Announce logs where a service listens, which tells the port after --listen host:0.
func Announce(logger zerolog.Logger, listener net.Listener) {
	logger.Info().Str("url", URL(listener)).Msg("listening")
}

// URL is the listener's address for a browser.
func URL(listener net.Listener) string {
	if _, secure := listener.(secureListener); secure {
		return "https://" + listener.Addr().String()
	}
	return "http://" + listener.Addr().String()
}

type secureListener struct{ net.Listener }

// Secure has a listener speak TLS.
func Secure(listener net.Listener, config *tls.Config) net.Listener {
	return secureListener{tls.NewListener(listener, config)}
}

// Serve answers requests until ctx ends, and then gives running ones some grace.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, grace time.Duration, logger zerolog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          log.New(logger, "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if server.Shutdown(ending) != nil {
		return server.Close()
	}
	return nil
}

// ServeBeside serves at the address of --listen while work runs. The first failure ends all.
func ServeBeside(ctx context.Context, address Address, handler http.Handler, logger zerolog.Logger, work ...func(context.Context) error,
) error {
	listener, err := Listen(address)
	if err != nil {
		return err
	}
	Announce(logger, listener)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return Serve(ctx, listener, handler, Grace, logger) })
	for _, run := range work {
		group.Go(func() error { return run(ctx) })
	}
	return group.Wait()
}
