// Package natsflags gives every command that reaches NATS the same flags for signing in.
package natsflags

import (
	"github.com/spf13/pflag"

	"github.com/fleetline/fleetline/ingest/stream"
)

// Add defines the flags that go with --nats.
func Add(flags *pflag.FlagSet, access *stream.Access) {
	flags.StringVar(&access.Credential, "nats-creds", "", "sign in to NATS with this credential `file`")
	AddRoute(flags, access)
}

// AddRoute leaves out the credential, for a command that has the authority itself.
func AddRoute(flags *pflag.FlagSet, access *stream.Access) {
	flags.StringVar(&access.CA, "nats-ca", "",
		"verify NATS with only the CA certificates in this `file` (default: the credential's and the system's)")
	flags.StringVar(&access.Cert, "nats-cert", "", "present this client certificate `file`, if the NATS server requires one")
	flags.StringVar(&access.Key, "nats-key", "", "read the private key of --nats-cert from this `file`")
	flags.StringVar(&access.Proxy, "nats-proxy", "",
		"connect to NATS through the HTTP proxy at this `URL` (default: HTTPS_PROXY, for ws:// and wss://)")
}
