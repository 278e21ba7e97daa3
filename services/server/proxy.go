package server

import (
	"context"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"

	"golang.org/x/sync/errgroup"

	"github.com/fleetline/fleetline/services/internal/monitor"
	"github.com/fleetline/fleetline/services/server/signin"
)

// serveProxy opens the ways from and to a sign-in proxy on this machine, and serves them in the group.
func (s Service) serveProxy(ctx context.Context, group *errgroup.Group, api http.Handler) error {
	if s.Guard.Socket != "" {
		socket, err := signin.ListenForProxy(s.Guard.Socket)
		if err != nil {
			return err
		}
		group.Go(func() error { return monitor.Serve(ctx, socket, signin.FromProxy(api), monitor.Grace, s.Log) })
	}
	if s.ProxyListen != "" {
		listener, err := monitor.ListenAs("--proxy-listen", s.ProxyListen)
		if err != nil {
			return err
		}
		// oauth2-proxy reads a certificate only at its start, and would serve it after it has expired.
		relay := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: string(s.ProxyAddress)})
		relay.Transport, relay.FlushInterval, relay.ErrorLog = &http.Transport{DisableCompression: true}, -1, log.New(s.Log, "", 0)
		group.Go(func() error { return monitor.Serve(ctx, monitor.Secure(listener, s.TLS), relay, monitor.Grace, s.Log) })
	}
	return nil
}
