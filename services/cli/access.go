package cli

import (
	"net/url"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"

	"github.com/fleetline/fleetline/services/credentials/keypair"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/monitor"
	"github.com/fleetline/fleetline/services/server"
	"github.com/fleetline/fleetline/services/server/signin"
)

// accessFlags say who may read the API, and over what.
type accessFlags struct {
	tokens, socket, userHeader, cert, key string
	proxyListen, proxyAddress             monitor.Address
	proxies, hosts, importers             []string
}

func (f *accessFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.tokens, "tokens", "", "a `folder` with a file for each reader, which holds their token")
	flags.StringVar(&f.socket, "proxy-socket", "",
		"serve a proxy that signs readers in, on this machine, at a Unix socket with this `path`")
	flags.StringSliceVar(&f.proxies, "trusted-proxy", nil,
		"the `addresses` or ranges of such a proxy; anyone who can send from there can choose a name")
	flags.Var(&f.proxyListen, "proxy-listen", "end TLS for the proxy here, with --tls-cert, and pass each request to --proxy-address")
	flags.Var(&f.proxyAddress, "proxy-address", "where the proxy takes plain HTTP, on loopback")
	flags.StringVar(&f.userHeader, "user-header", signin.DefaultUserHeader, "the `header` in which that proxy names the reader")
	flags.StringSliceVar(&f.importers, "importers", nil, "the `readers` who may also add records")
	flags.StringSliceVar(&f.hosts, "allowed-host", nil, "the `names` to answer under, beside localhost")
	flags.StringVar(&f.cert, "tls-cert", "", "serve HTTPS with this certificate `file`, which is read again when it changes")
	flags.StringVar(&f.key, "tls-key", "", "the key `file` of --tls-cert")
}

func (f *accessFlags) signsIn() bool { return f.tokens != "" || f.socket != "" || len(f.proxies) > 0 }

// apply sets a service's guard and TLS.
func (f *accessFlags) apply(s *server.Service, allowRemote bool) (err error) {
	guard := &s.Guard
	// With a login, the names still matter: see Guard.Hosts.
	guard.AnyHost, guard.UserHeader, guard.Log = allowRemote && !f.signsIn(), f.userHeader, s.Log
	guard.Socket, s.ProxyListen, s.ProxyAddress = f.socket, f.proxyListen, f.proxyAddress
	guard.Proxies, err = signin.ParseNetworks(f.proxies)
	switch {
	case err != nil:
		return command.Usagef("--trusted-proxy: %w", err)
	case (f.proxyListen == "") != (f.proxyAddress == ""), f.proxyListen != "" && (f.cert == "" || f.socket == ""):
		return command.Usagef("--proxy-listen and --proxy-address go together, and need --proxy-socket and --tls-cert")
	case f.proxyAddress != "" && !f.proxyAddress.IsLoopback():
		return command.Usagef("--proxy-address must be on loopback, since readers' cookies go there in the clear")
	case (f.socket != "" || len(f.proxies) > 0) && !httpguts.ValidHeaderFieldName(f.userHeader):
		return command.Usagef("--user-header must be a header's name, like %s", signin.DefaultUserHeader)
	case len(f.importers) > 0 && !f.signsIn():
		return command.Usagef("--importers needs --tokens, --proxy-socket or --trusted-proxy; without a login, everyone may import")
	case (f.cert == "") != (f.key == ""):
		return command.Usagef("--tls-cert and --tls-key go together")
	}
	for _, name := range f.importers {
		guard.Importers = append(guard.Importers, strings.TrimSpace(name))
	}
	for _, host := range f.hosts {
		if host = strings.TrimSpace(host); !strings.Contains(host, "://") {
			host = "//" + host
		}
		address, err := url.Parse(host)
		if err != nil || address.Hostname() == "" || strings.Contains(host, "*") {
			return command.Usagef("--allowed-host takes whole names, like fleetline.example.com")
		}
		guard.Hosts = append(guard.Hosts, address.Hostname())
	}
	if f.tokens != "" {
		if guard.Tokens, err = signin.OpenTokens(f.tokens, s.Log); err != nil {
			return err
		}
	}
	if f.cert != "" {
		s.TLS, err = keypair.Config(f.cert, f.key, s.Log)
	} else if f.tokens != "" && !s.Listen.IsLoopback() {
		s.Log.Warn().Msg("tokens cross the network in the clear, unless something in front speaks TLS; see --tls-cert")
	}
	return err
}
