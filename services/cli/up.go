package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/services/command"
	"github.com/fleetline/fleetline/services/folder"
	"github.com/fleetline/fleetline/services/monitor"
	"github.com/fleetline/fleetline/services/node"
	"github.com/fleetline/fleetline/services/shipper"
)

// A cluster's "now" is its last heartbeat, so this bounds how late an open deletion becomes a stall.
const upHeartbeat = 2 * time.Second

func upCommand() *cobra.Command {
	var watched shipper.Flags
	var clusters []shipper.Cluster
	f := serviceFlags{Service: node.Service{Config: node.Config{Sink: true, Analyse: true}, Listen: monitor.ServeAddress, API: true}}
	f.Prepare = func(ctx context.Context, n *node.Node, _ string) (func(context.Context) error, error) {
		key, err := folder.HashKey(watched.HashKeyFile, f.Data)
		if err != nil {
			return nil, err
		}
		s, err := shipper.Connect(ctx, shipper.Config{
			Clusters: clusters, Rules: watched.Rules, HashKey: key, Heartbeat: upHeartbeat, Stream: n.Stream, Metrics: n.Metrics, Log: f.Log,
		})
		if err != nil {
			return nil, err
		}
		n.ReadyWhen(s.Ready)
		return s.Run, nil
	}
	cmd := &cobra.Command{
		Use:   "up [--kubeconfig FILE] [--context CONTEXT[=NAME]]...",
		Short: "Record clusters, analyse them and serve the result, in one process",
		Example: `  fleetline up
  fleetline up --context kind-hub=hub --context kind-edge=edge-1 --exclude leases`,
		Args: command.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return f.run(cmd, func() (err error) {
				clusters, err = watched.Load()
				return err
			})
		},
	}
	watched.Add(cmd.Flags())
	f.add(cmd.Flags())
	return cmd
}
