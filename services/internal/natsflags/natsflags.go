// Package natsflags gives every command that reaches NATS the same flags for signing in.
package natsflags

import (
	"github.com/spf13/pflag"

	"github.com/fleetline/fleetline/ingest/stream"
)

// Add defines the flags that go with --nats.
func Add(flags *pflag.FlagSet, access *stream.Access) {
	flags.StringVar(&access.Credential, "nats-creds", "", "the credential `file` to sign in to NATS with")
	AddRoute(flags, access)
}

// AddRoute leaves out the credential, for a command that has the authority itself.
func AddRoute(flags *pflag.FlagSet, access *stream.Access) {
	flags.StringVar(&access.CA, "nats-ca", "",
		"a `file` of the only certificates to trust NATS by (default: the credential's and the system's)")
	flags.StringVar(&access.Cert, "nats-cert", "", "a client certificate `file`, for a NATS server that wants one")
	flags.StringVar(&access.Key, "nats-key", "", "the key `file` of --nats-cert")
	flags.StringVar(&access.Proxy, "nats-proxy", "",
		"the `URL` of an HTTP proxy to reach NATS through (default: HTTPS_PROXY, for ws:// and wss://)")
}
