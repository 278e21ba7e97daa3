package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/folder"
	"github.com/fleetline/fleetline/services/internal/monitor"
	"github.com/fleetline/fleetline/services/server"
	"github.com/fleetline/fleetline/services/shipper"
)

// A cluster's "now" is its last heartbeat, so this bounds how late an open deletion becomes a stall.
const upHeartbeat = 2 * time.Second

func upCommand() *cobra.Command {
	watched := shipper.Flags{Heartbeat: upHeartbeat}
	var config shipper.Config
	f := serviceFlags{Service: server.Service{Config: server.Config{Sink: true, Analyse: true}, Listen: monitor.ServeAddress, API: true}}
	f.Prepare = func(ctx context.Context, n *server.Instance, _ string) (_ func(context.Context) error, err error) {
		if config.HashKey, err = folder.HashKey(watched.HashKeyFile, f.Data); err != nil {
			return nil, err
		}
		config.Stream, config.Metrics, config.Log = n.Stream, n.Metrics, f.Log
		s, err := shipper.Connect(ctx, config)
		if err != nil {
			return nil, err
		}
		n.ReadyWhen(s.Ready)
		return func(ctx context.Context) error {
			defer s.Close()
			return s.Run(ctx)
		}, nil
	}
	cmd := &cobra.Command{
		Use:   "up [--kubeconfig FILE] [--context CONTEXT[=NAME]]...",
		Short: "Record clusters from your kubeconfig, and serve the findings and the web UI",
		Long: `Record clusters from your kubeconfig, analyse the records, and serve the API and the web UI, all in one process.
It installs nothing on the clusters and needs no other server. It runs until you press Ctrl-C.`,
		Example: `  fleetline up
  fleetline up --context kind-hub=hub --context kind-edge=edge-1 --exclude leases`,
		Args: command.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return f.run(cmd, func() (err error) {
				config, err = watched.Config(f.Data, "up")
				return err
			})
		},
	}
	watched.Add(cmd.Flags())
	f.add(cmd.Flags())
	shipper.CompleteContexts(cmd)
	return monitor.Profiled(cmd)
}
