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
		Short: "Renew certificates, pass on revocations, and enrol a hub's clusters",
		Long: `Make the authority if there is none, renew the servers' certificates, and tell NATS what is revoked.
With an authority in a Secret, it also keeps a credential for each cluster in the Secret ` + registrar.SecretPrefix + `CLUSTER beside it.`,
		Example: "  fleetline registrar --authority secret:fleetline/fleetline-authority --nats " +
			"tls://fleetline-nats:4222 --addon fleetline",
		Args: command.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return command.Service(cmd.Context(), f.run) },
	}
	flags := cmd.Flags()
	f.storage.add(cmd)
	addHostFlag(flags, &f.Hosts)
	flags.StringVar(&f.NATS, "nats", "", "the `URL` of the NATS servers to tell")
	natsflags.AddRoute(flags, &f.Access)
	flags.StringVar(&f.AddOn, "addon", "", "enrol each cluster that has the ManagedClusterAddOn of this `name`, and let it read its Secret")
	flags.StringSliceVar(&f.Clusters, "cluster", nil, "also enrol the clusters of these `names`, for Pods that mount their Secrets")
	flags.Var((*timeflag.Term)(&f.Term), "valid-for", "how long a credential lasts; it is renewed at half that")
	flags.DurationVar(&f.Grace, "grace", 24*time.Hour, "how long a credential outlasts its add-on")
	flags.DurationVar(&f.Interval, "interval", 5*time.Second, "how often it looks for work")
	flags.Var(&f.listen, "listen", "where to serve /healthz, /readyz and /metrics")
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
