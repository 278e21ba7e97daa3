package shipper

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/fleetline/fleetline/ingest/spool"
	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/ingest/watch"
	"github.com/fleetline/fleetline/services/command"
	"github.com/fleetline/fleetline/services/folder"
	"github.com/fleetline/fleetline/services/monitor"
)

const (
	// The spool must have room for a batch or two beyond where it begins to leave records out.
	smallestSpool = 64 << 10
	// A cluster counts as silent after a minute.
	shortestHeartbeat, longestHeartbeat = 500 * time.Millisecond, 30 * time.Second
)

// Flags are those of every command that watches clusters.
type Flags struct {
	Selection
	Rules       watch.Rules
	HashKeyFile string
	// Heartbeat is the flag's default until it is parsed.
	Heartbeat             time.Duration
	SpoolSize, LoopBudget command.Size
}

// Add defines the flags.
func (f *Flags) Add(flags *pflag.FlagSet) {
	flags.StringVar(&f.Kubeconfig, "kubeconfig", "", "the kubeconfig `file` (default: KUBECONFIG, ~/.kube/config, or the Pod's service account)")
	flags.StringArrayVar(&f.Contexts, "context", nil, "a `CONTEXT[=NAME]` to record; repeat it for more (default: the current context)")
	flags.StringVar(&f.Name, "cluster", "", "the `name` to record a single cluster under (default: its context's)")
	flags.StringSliceVar(&f.Rules.Include, "include", nil, "record only these `kinds`, such as pods,deployments.apps,'*.example.com'")
	flags.StringSliceVar(&f.Rules.Exclude, "exclude", nil, "do not record these `kinds`")
	folder.AddKeyFlag(flags, &f.HashKeyFile)
	f.SpoolSize, f.LoopBudget = spool.DefaultLimit, watch.DefaultLoopBudget
	flags.Var(&f.SpoolSize, "spool-size", "the room on disk for each cluster's unsent records")
	flags.Var(&f.LoopBudget, "loop-budget", "how much content each cluster's hot loops may send in a second, before compression")
	flags.DurationVar(&f.Heartbeat, "heartbeat", f.Heartbeat, "how often coverage is extended")
}

// Config checks the flags and reads the kubeconfig. The spools are those of one command in a data folder.
func (f *Flags) Config(data, commandName string) (config Config, err error) {
	switch {
	case f.SpoolSize < smallestSpool:
		return config, command.Usagef("--spool-size must be at least 64KiB")
	case f.LoopBudget < 1 || f.LoopBudget > 1<<30:
		return config, command.Usagef("--loop-budget must be between 1B and 1GiB")
	case f.Heartbeat < shortestHeartbeat || f.Heartbeat > longestHeartbeat:
		return config, command.Usagef("--heartbeat must be between %s and %s", shortestHeartbeat, longestHeartbeat)
	}
	config = Config{Rules: f.Rules, Heartbeat: f.Heartbeat, SpoolSize: int64(f.SpoolSize), LoopBudget: int(f.LoopBudget)}
	if dir, err := folder.Find(data); err == nil {
		config.Spools = dir.Spools(commandName)
	}
	config.Clusters, err = f.Load()
	return config, err
}

type shipFlags struct {
	Flags
	data, nats string
	listen     monitor.Address
}

// Command is `fleetline ship`, and the whole of fleetline-shipper.
func Command(name string) *cobra.Command {
	f := shipFlags{Flags: Flags{Heartbeat: watch.DefaultHeartbeat}, listen: monitor.ShipAddress}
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
	config, err := f.Config(f.data, "ship")
	if err != nil {
		return err
	}
	metrics := monitor.NewRegistry()
	// At a first start, a server that does not answer is more likely a mistake than an outage.
	config.Metrics, config.Log, config.Patient = metrics, *zerolog.Ctx(ctx), config.HasRunBefore()
	conn, err := stream.Connect(f.nats, config.Log, nats.RetryOnFailedConnect(config.Patient))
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
