package shipper

import (
	"context"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/ingest/live"
	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/folder"
	"github.com/fleetline/fleetline/services/internal/monitor"
	"github.com/fleetline/fleetline/services/internal/natsflags"
)

type shipFlags struct {
	Flags
	data, nats string
	access     stream.Access
	hub        hub
	patient    bool
	listen     monitor.Address
}

// Root is the whole of fleetline-shipper.
func Root() *cobra.Command {
	root := Command("fleetline-shipper")
	root.Example = strings.Replace(root.Example, "fleetline ship", root.Name(), 1)
	root.AddCommand(monitor.ProbeCommand(), command.VersionCommand("Print the version", func() string { return "" }))
	return root
}

// Command is `fleetline ship`, under the given name.
func Command(name string) *cobra.Command {
	f := shipFlags{Flags: Flags{Heartbeat: live.DefaultHeartbeat}, listen: monitor.ShipAddress}
	cmd := &cobra.Command{
		Use:     name + " --nats URL [--context CONTEXT[=NAME]]...",
		Short:   "Watch clusters and publish their changes to NATS",
		Example: "  fleetline ship --nats wss://fleet.example.com --nats-creds edge-1.creds --cluster edge-1",
		Args:    command.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return command.Service(cmd.Context(), f.ship) },
	}
	f.Add(cmd.Flags())
	folder.AddFlag(cmd.Flags(), &f.data)
	cmd.Flags().StringVar(&f.nats, "nats", "", "publish to the NATS server at this `URL`")
	natsflags.Add(cmd.Flags(), &f.access)
	cmd.Flags().StringVar(&f.hub.kubeconfig, "hub-kubeconfig", "", "read --hub-secret from the hub with this kubeconfig `file`")
	cmd.Flags().StringVar(&f.hub.secret, "hub-secret", "",
		"fetch the credential from the Secret `NAMESPACE/NAME` on the hub; this implies --patient")
	cmd.Flags().BoolVar(&f.patient, "patient", false,
		"keep retrying if NATS or the cluster is unreachable at the first start, instead of exiting")
	cmd.Flags().Var(&f.listen, "listen", "serve /healthz, /readyz and /metrics at this address")
	CompleteContexts(cmd)
	return monitor.Profiled(cmd)
}

func (f *shipFlags) ship(ctx context.Context) (err error) {
	if f.nats == "" {
		return command.Usagef("a shipper needs --nats URL; to record without a NATS server, use `fleetline up`")
	}
	config, err := f.Config(f.data, "ship")
	if err != nil {
		return err
	}
	metrics := monitor.NewRegistry()
	// At a first start, a server that does not answer is more likely a mistake than an outage.
	config.Metrics, config.Log, config.Patient = metrics, *zerolog.Ctx(ctx), f.patient || f.hub.secret != "" || config.HasRunBefore()
	options := []nats.Option{nats.RetryOnFailedConnect(config.Patient)}
	if f.hub != (hub{}) {
		if err := f.hub.prepare(ctx, config, f.data, &f.access); err != nil {
			return err
		}
		options = append(options, stream.Inbox(config.Clusters[0].Name))
	} else if err := CheckCredential(f.access.Credential, config.Clusters); err != nil {
		return err
	}
	config.Credential = f.access.Credential
	conn, err := f.access.Connect(f.nats, config.Log, options...)
	if err != nil {
		return err
	}
	defer conn.Close()
	if config.Stream, err = jetstream.New(conn); err != nil {
		return err
	}
	if config.HashKey, err = folder.HashKey(f.HashKeyFile, f.data); err != nil {
		return err
	}
	shipper, err := Connect(ctx, config)
	if err != nil {
		return err
	}
	defer shipper.Close()
	router := monitor.Router(metrics, func(context.Context) error { return shipper.Ready() })
	return monitor.ServeBeside(ctx, f.listen, router, config.Log, shipper.Run, func(ctx context.Context) error {
		if f.hub.secret != "" {
			f.hub.follow(ctx, conn.IsConnected, config.Log)
		}
		return nil
	})
}
