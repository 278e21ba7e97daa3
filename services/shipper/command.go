package shipper

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/ingest/watch"
	"github.com/fleetline/fleetline/services/command"
	"github.com/fleetline/fleetline/services/folder"
	"github.com/fleetline/fleetline/services/monitor"
)

// A fleet's heartbeats all meet in one sink, so they are rarer than under `up`.
const shipHeartbeat = 10 * time.Second

// Flags are those of every command that watches clusters.
type Flags struct {
	Selection
	Rules       watch.Rules
	HashKeyFile string
}

// Add defines the flags.
func (f *Flags) Add(flags *pflag.FlagSet) {
	flags.StringVar(&f.Kubeconfig, "kubeconfig", "", "the kubeconfig `file` (default: KUBECONFIG, ~/.kube/config, or the Pod's service account)")
	flags.StringArrayVar(&f.Contexts, "context", nil, "a `CONTEXT[=NAME]` to record; repeat it for more (default: the current context)")
	flags.StringVar(&f.Name, "cluster", "", "the `name` to record a single cluster under (default: its context's)")
	flags.StringSliceVar(&f.Rules.Include, "include", nil, "record only these `kinds`, such as pods,deployments.apps,'*.example.com'")
	flags.StringSliceVar(&f.Rules.Exclude, "exclude", nil, "do not record these `kinds`")
	folder.AddKeyFlag(flags, &f.HashKeyFile)
}

type shipFlags struct {
	Flags
	data, nats string
	listen     monitor.Address
}

// Command is `fleetline ship`, and the whole of fleetline-shipper.
func Command(name string) *cobra.Command {
	f := shipFlags{listen: monitor.ShipAddress}
	cmd := &cobra.Command{
		Use:     name + " --nats URL [--context CONTEXT[=NAME]]...",
		Short:   "Watch clusters and publish their changes to NATS",
		Example: "  fleetline ship --nats nats://hub.example.com:4222 --cluster edge-1",
		Args:    command.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return command.Service(cmd.Context(), f.ship) },
	}
	f.Add(cmd.Flags())
	folder.AddFlag(cmd.Flags(), &f.data)
	cmd.Flags().StringVar(&f.nats, "nats", "", "the `URL` of the NATS server")
	cmd.Flags().Var(&f.listen, "listen", "where to serve /healthz, /readyz and /metrics")
	return cmd
}

func (f *shipFlags) ship(ctx context.Context) (err error) {
	if f.nats == "" {
		return command.Usagef("a shipper needs --nats URL; to record without a NATS server, use `fleetline up`")
	}
	metrics := monitor.NewRegistry()
	config := Config{Rules: f.Rules, Heartbeat: shipHeartbeat, Metrics: metrics, Log: *zerolog.Ctx(ctx)}
	if config.Clusters, err = f.Load(); err != nil {
		return err
	}
	conn, err := stream.Connect(f.nats, config.Log)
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
	listener, err := monitor.Listen(f.listen)
	if err != nil {
		return err
	}
	monitor.Announce(config.Log, listener)
	router := monitor.Router(metrics, func(context.Context) error { return shipper.Ready() })
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return monitor.Serve(ctx, listener, router, monitor.Grace, config.Log) })
	group.Go(func() error { return shipper.Run(ctx) })
	return group.Wait()
}
