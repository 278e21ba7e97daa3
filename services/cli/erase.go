package cli

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/cli/client"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/folder"
	"github.com/fleetline/fleetline/services/internal/natsflags"
)

func eraseCommand() *cobra.Command {
	var (
		from source
		sure bool
	)
	cmd := &cobra.Command{
		Use:   "erase CLUSTER --yes",
		Short: "Remove all that is stored of one cluster",
		Long: `Remove all records and conclusions of one cluster. This cannot be undone.
Stop its shipper first, or that sends every object again. What a hub has recorded about the cluster is the hub's, and stays.`,
		Example: `  fleetline erase edge-1 --yes
  fleetline erase edge-1 --yes --clickhouse clickhouse://127.0.0.1:9000/fleetline --nats nats://127.0.0.1:4222`,
		Args: oneArgument("the cluster's name"),
	}
	cmd.Flags().BoolVar(&sure, "yes", false, "really erase it")
	folder.AddFlag(cmd.Flags(), &from.Data)
	cmd.Flags().StringVar(&from.ClickHouse, "clickhouse", "", "the `DSN` of a ClickHouse server, instead of the data folder")
	cmd.Flags().StringVar(&from.nats, "nats", "", "the `URL` of a NATS server, whose waiting records of the cluster are dropped too")
	natsflags.Add(cmd.Flags(), &from.NATS)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, cluster := cmd.Context(), args[0]
		if err := record.CheckClusterName(cluster); err != nil {
			return command.Usagef("%w", err)
		}
		// FLEETLINE_YES must not be enough.
		if !sure || !cmd.Flags().Changed("yes") {
			return command.Usagef("this removes all that is stored of %s, and cannot be undone; add --yes", cluster)
		}
		return from.ask(cmd, func(c *client.Client) error {
			if err := from.purge(ctx, cluster); err != nil {
				return err
			}
			rows, err := c.Erase(ctx, cluster)
			if err != nil {
				return err
			} else if rows > 0 {
				tell(cmd, "Erased %s: %d rows.", cluster, rows)
				return nil
			}
			clusters, err := all[coverage.Summary](ctx, c, "clusters", nil)
			if err != nil {
				return err
			}
			return fmt.Errorf("nothing is stored of %q; `fleetline sql 'SELECT cluster FROM clusters'` lists the %d that there are",
				cluster, len(clusters))
		})
	}
	return cmd
}

func (s *source) purge(ctx context.Context, cluster string) error {
	if s.nats == "" {
		return nil
	}
	conn, err := s.NATS.Connect(s.nats, s.Log)
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	return stream.Purge(ctx, js, cluster)
}

func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one argument: %s", cmd.Name(), what)
		}
		return nil
	}
}
