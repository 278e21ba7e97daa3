package cli

import (
	"context"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetline/fleetline/services/credentials/authority"
	"github.com/fleetline/fleetline/services/credentials/registrar"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/monitor"
	"github.com/fleetline/fleetline/services/internal/natsflags"
	"github.com/fleetline/fleetline/services/internal/timeflag"
	"github.com/fleetline/fleetline/services/shipper"
)

type registrarFlags struct {
	registrar.Config
	storage authorityFlags
	listen  monitor.Address
}

func registrarCommand() *cobra.Command {
	f := registrarFlags{Config: registrar.Config{Term: 90 * 24 * time.Hour}, listen: monitor.RegistrarAddress}
	cmd := &cobra.Command{
		Use:   "registrar --authority FOLDER|secret:NAMESPACE/NAME [--nats URL] [--addon NAME]",
		Short: "Run the service that issues, renews and revokes credentials automatically",
		Long: `Create the authority if there is none, renew the server certificates, and tell NATS about revocations.
If the authority is in a Secret, the registrar also keeps a credential for each cluster in the same namespace,
in the Secret ` + registrar.SecretPrefix + `CLUSTER.`,
		Example: "  fleetline registrar --authority secret:fleetline/fleetline-authority --nats " +
			"tls://fleetline-nats:4222 --addon fleetline",
		Args: command.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return command.Service(cmd.Context(), f.run) },
	}
	flags := cmd.Flags()
	f.storage.add(cmd)
	addHostFlag(flags, &f.Hosts)
	flags.StringVar(&f.NATS, "nats", "", "send revocations to the NATS servers at this `URL`")
	natsflags.AddRoute(flags, &f.Access)
	flags.StringVar(&f.AddOn, "addon", "",
		"issue a credential to each cluster that has the ManagedClusterAddOn with this `name`, and let it read its Secret")
	flags.StringSliceVar(&f.Clusters, "cluster", nil, "also issue credentials for these cluster `names`, for Pods that mount the Secrets")
	flags.Var((*timeflag.Term)(&f.Term), "valid-for", "make each credential expire after this long; it is renewed halfway through")
	flags.DurationVar(&f.Grace, "grace", 24*time.Hour, "revoke a cluster's credential this long after its add-on is removed")
	flags.DurationVar(&f.Interval, "interval", 5*time.Second, "check for work this often")
	flags.Var(&f.listen, "listen", "serve /healthz, /readyz and /metrics at this address")
	return monitor.Profiled(cmd)
}

func (f *registrarFlags) settle() (err error) {
	if f.Storage, err = f.storage.open(); err != nil {
		return err
	}
	secret, inHub := f.Storage.(authority.Secret)
	enrols := f.AddOn != "" || len(f.Clusters) > 0
	switch {
	case f.Term == 0:
		return command.Usagef("--valid-for must end, since a registrar renews")
	case f.Interval <= 0 || f.Grace < 0:
		return command.Usagef("--interval must be above 0, and --grace not below")
	case enrols && !inHub:
		return command.Usagef("--addon and --cluster need an authority in the hub: --authority secret:NAMESPACE/NAME")
	}
	for _, name := range append(f.Clusters, f.AddOn) {
		if name != "" && validation.IsDNS1123Subdomain(registrar.SecretPrefix+name) != nil {
			return command.Usagef("%q cannot be part of a Secret's name; use lower-case letters, digits, dots and dashes", name)
		}
	}
	if inHub {
		f.Namespace = secret.Namespace
		f.Hub, err = f.storage.hub()
	}
	return err
}

func (f *registrarFlags) run(ctx context.Context) error {
	if err := f.settle(); err != nil {
		return err
	}
	metrics := monitor.NewRegistry()
	f.Metrics, f.Log = metrics, *zerolog.Ctx(ctx)
	shipper.RouteKlog(f.Log)
	r, err := registrar.Open(ctx, f.Config)
	if err != nil {
		return err
	}
	return monitor.ServeBeside(ctx, f.listen, monitor.Router(metrics, r.Ready), f.Log, func(ctx context.Context) error {
		r.Run(ctx)
		return nil
	})
}
