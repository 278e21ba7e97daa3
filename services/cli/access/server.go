package access

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/client-go/util/cert"

	"github.com/fleetline/fleetline/services/cli/client"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/server/signin"
)

// SignIn is how a command and the server of --server know each other.
type SignIn struct{ Token, TokenFile, CA string }

// Add defines the flags.
func (s *SignIn) Add(flags *pflag.FlagSet) {
	flags.StringVar(&s.Token, "token", "", "sign in to --server with this `token`; FLEETLINE_TOKEN or --token-file keeps it out of ps")
	flags.StringVar(&s.TokenFile, "token-file", "", "sign in to --server with the token in this `file`")
	flags.StringVar(&s.CA, "server-ca", "", "verify --server with only the CA certificates in this `file` (default: the system's)")
}

// OfServer returns a client of a running service.
func OfServer(address string, s SignIn) (*client.Client, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		// The parser's error would quote a password.
		return nil, command.Usagef("--server is not an HTTP URL; write it like http://127.0.0.1:7470")
	}
	token := strings.TrimSpace(s.Token)
	if s.TokenFile != "" {
		if token, err = signin.ReadToken(s.TokenFile); err != nil {
			return nil, fmt.Errorf("--token-file: %w", err)
		}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if s.CA != "" {
		roots, err := cert.NewPool(s.CA)
		if err != nil {
			return nil, fmt.Errorf("--server-ca: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return &client.Client{Base: base, Token: token, HTTP: &http.Client{Transport: transport},
		Unanswered: func(_ context.Context, cause error) error {
			if errors.As(cause, new(x509.UnknownAuthorityError)) {
				return fmt.Errorf("the certificate of %s is not trusted; give its authority's with --server-ca", base.Host)
			}
			if failure, ok := errors.AsType[*net.OpError](cause); ok {
				cause = failure.Err
			}
			return fmt.Errorf("cannot reach Fleetline at %s (%w); check --server, and that `fleetline up` or `fleetline serve` runs there",
				base.Host, cause)
		}}, nil
}
