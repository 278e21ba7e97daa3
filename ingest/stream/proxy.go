package stream

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/net/http/httpproxy"
)

var errProxy = errors.New("the HTTP proxy failed")

// tunnel exists because the NATS client knows no proxies.
func (a Access) tunnel(servers string) ([]nats.Option, error) {
	proxy, err := a.proxyFor(servers)
	if err != nil || proxy != nil && (proxy.Host == "" || proxy.Scheme != "http" && proxy.Scheme != "https") {
		// A parser's error would quote the password.
		return nil, errors.New("--nats-proxy or HTTPS_PROXY is not an HTTP URL; write it like http://proxy.example.com:3128")
	} else if proxy == nil {
		return nil, nil
	}
	// Behind a proxy, outside names often do not resolve, and a cluster's inner addresses are out of reach.
	return []nats.Option{nats.SetCustomDialer(proxyDialer{proxy}), nats.SkipHostLookup(), nats.IgnoreDiscoveredServers()}, nil
}

func (a Access) proxyFor(servers string) (*url.URL, error) {
	if a.Proxy != "" {
		if !strings.Contains(a.Proxy, "://") {
			return url.Parse("http://" + a.Proxy)
		}
		return url.Parse(a.Proxy)
	}
	first, _, _ := strings.Cut(servers, ",")
	if server, _ := url.Parse(strings.TrimSpace(first)); server != nil && (server.Scheme == "ws" || server.Scheme == "wss") {
		return httpproxy.FromEnvironment().ProxyFunc()(&url.URL{Scheme: "https", Host: server.Host})
	}
	return nil, nil
}

type proxyDialer struct{ proxy *url.URL }

func (d proxyDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.DialTimeout(network, net.JoinHostPort(d.proxy.Hostname(), cmp.Or(d.proxy.Port(), d.proxy.Scheme)), connectTimeout)
	if err != nil {
		return nil, fmt.Errorf("%w: %s does not answer", errProxy, d.proxy.Host)
	}
	if d.proxy.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: d.proxy.Hostname()})
	}
	tunnel := bufferedConn{conn, bufio.NewReader(conn)}
	if err := d.ask(tunnel, address); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("%w: %s: %w", errProxy, d.proxy.Host, err)
	}
	return tunnel, nil
}

func (d proxyDialer) ask(conn bufferedConn, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user := d.proxy.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := errors.Join(conn.SetDeadline(time.Now().Add(connectTimeout)), request.Write(conn)); err != nil {
		return err
	}
	response, err := http.ReadResponse(conn.reader, request) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return conn.SetDeadline(time.Time{})
}

// bufferedConn keeps what came behind the proxy's answer, since a NATS server speaks first.
type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(into []byte) (int, error) { return c.reader.Read(into) }
