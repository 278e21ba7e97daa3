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
		Short: "Delete everything that is stored about one cluster",
		Long: `Delete all the records and findings of one cluster. This cannot be undone.
Stop the cluster's shipper first, or it will send every object again.
The hub's own records about the cluster, such as its ManagedCluster, are not deleted.`,
		Example: `  fleetline erase edge-1 --yes
  fleetline erase edge-1 --yes --clickhouse clickhouse://127.0.0.1:9000/fleetline --nats nats://127.0.0.1:4222`,
		Args: oneArgument("the cluster's name"),
	}
	cmd.Flags().BoolVar(&sure, "yes", false, "confirm that you want to erase the cluster")
	folder.AddFlag(cmd.Flags(), &from.Data)
	cmd.Flags().StringVar(&from.ClickHouse, "clickhouse", "", "use the ClickHouse server with this `DSN` instead of the data folder")
	cmd.Flags().StringVar(&from.nats, "nats", "", "also drop the cluster's records that are waiting in the NATS server at this `URL`")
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
