package stream

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
	"k8s.io/client-go/util/cert"
)

// Access says how to reach NATS and sign in. Its files are read at each connection, so they can be renewed in place.
type Access struct {
	// Credential is a NATS credentials file. A certificate in it is trusted, and makes TLS a must.
	Credential string
	// Awaited allows Credential to be missing at first.
	Awaited bool
	// CA, if set, holds the only certificates to trust. Cert and Key are for a server that wants a client certificate.
	CA, Cert, Key string
	// Proxy is an HTTP proxy's URL. Without it, WebSocket addresses follow HTTPS_PROXY and NO_PROXY.
	Proxy string
}

// Connect is the package's Connect, with this access.
func (a Access) Connect(servers string, log zerolog.Logger, more ...nats.Option) (*nats.Conn, error) {
	options, err := a.signIn()
	if err != nil {
		return nil, err
	}
	if a.CA != "" {
		if _, err := a.roots(); err != nil {
			return nil, err
		}
		options = append(options, a.secure)
	}
	if (a.Cert == "") != (a.Key == "") {
		return nil, errors.New("--nats-cert and --nats-key go together")
	} else if a.Cert != "" {
		if _, err := tls.LoadX509KeyPair(a.Cert, a.Key); err != nil {
			return nil, fmt.Errorf("--nats-cert and --nats-key are not a certificate and its key: %w", err)
		}
		options = append(options, nats.ClientCert(a.Cert, a.Key))
	}
	tunnel, err := a.tunnel(servers)
	if err != nil {
		return nil, err
	}
	return Connect(servers, log, append(append(options, tunnel...), more...)...)
}

func (a Access) signIn() ([]nats.Option, error) {
	if a.Credential == "" {
		return nil, nil
	}
	credential, err := ReadCredential(a.Credential)
	missing := a.Awaited && errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return nil, err
	}
	options := []nats.Option{func(o *nats.Options) error {
		// One reading serves both steps, so that a renewal between them cannot mix two credentials.
		var current Credential
		o.UserJWT = func() (_ string, err error) {
			current, err = ReadCredential(a.Credential)
			return current.jwt, err
		}
		o.SignatureCB = func(nonce []byte) ([]byte, error) { return current.key.Sign(nonce) }
		return nil
	}}
	if missing || len(credential.Roots) > 0 {
		options = append(options, a.secure)
	}
	if credential.Cluster != "" {
		options = append(options, Inbox(credential.Cluster))
	}
	return options, nil
}

func (a Access) secure(o *nats.Options) error {
	o.RootCAsCB = a.roots
	return nats.Secure()(o)
}

func (a Access) roots() (*x509.CertPool, error) {
	if a.CA != "" {
		pool, err := cert.NewPool(a.CA)
		if err != nil {
			return nil, fmt.Errorf("--nats-ca must name a PEM certificate: %w", err)
		}
		return pool, nil
	}
	credential, err := ReadCredential(a.Credential)
	if err != nil {
		return nil, err
	}
	// The system's are for a load balancer that ends TLS with a public certificate.
	pool, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	for _, root := range credential.Roots {
		pool.AddCert(root)
	}
	return pool, nil
}

// advice says what to do about a failure to connect.
func advice(err error) string {
	_, unknownIssuer := errors.AsType[x509.UnknownAuthorityError](err)
	_, wrongName := errors.AsType[x509.HostnameError](err)
	_, invalid := errors.AsType[x509.CertificateInvalidError](err)
	switch {
	case unknownIssuer:
		return "give its authority's certificate with --nats-ca, or use a credential of that authority"
	case wrongName:
		return "use a name that its certificate has, or add this one with `fleetline credential init --host`"
	case invalid:
		return "check this machine's clock, and renew the server's certificate with `fleetline credential init`"
	case errors.Is(err, nats.ErrSecureConnWanted):
		return "the credential or a flag asks for TLS; check that --nats names the right server"
	case refused(err):
		return "the credential is missing, expired, revoked or another authority's; check --nats-creds"
	case errors.Is(err, fs.ErrNotExist):
		return "there is no credential yet"
	case errors.Is(err, errProxy):
		return "check --nats-proxy or HTTPS_PROXY, and that the proxy allows this host and port"
	}
	return "check --nats and that the server is running"
}

// refused goes by the text, which is all that a first connection's error has.
func refused(err error) bool {
	text := strings.ToLower(err.Error())
	// Over WebSocket the server may hang up before its refusal has been read.
	return strings.Contains(text, "closed by remote after tls handshake") || strings.Contains(text, nats.AUTHORIZATION_ERR) ||
		strings.Contains(text, nats.AUTHENTICATION_EXPIRED_ERR) || strings.Contains(text, nats.AUTHENTICATION_REVOKED_ERR)
}
