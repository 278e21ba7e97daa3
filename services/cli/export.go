package cli

import (
	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/services/cli/client"
	"github.com/fleetline/fleetline/services/internal/command"
)

func exportCommand() *cobra.Command {
	var (
		from        source
		within      timeRange
		id, cluster string
	)
	cmd := &cobra.Command{
		Use:   "export [--finding ID]",
		Short: "Export a time range, or one finding's evidence, to pass on as a file",
		Long: "Write records to stdout, in a format that `fleetline import` reads. The output is not compressed.\n" +
			"Without flags, it exports everything that is stored.",
		Example: `  fleetline export --since 2h | gzip > incident.jsonl.gz
  fleetline export --finding stall-3f9c2b7a41d0 > stall.jsonl`,
		Args: command.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := within.check(); err != nil {
				return err
			}
			query := parameters{"finding": id, "cluster": cluster}.with(within).values()
			return from.ask(cmd, func(c *client.Client) error {
				return c.Export(cmd.Context(), query, func(line string) error { return printText(cmd.OutOrStdout(), line) })
			})
		},
	}
	cmd.Flags().StringVar(&id, "finding", "", "export only the evidence for the finding with this `ID`")
	cmd.Flags().StringVar(&cluster, "cluster", "", "export only the cluster with this `name`")
	within.add(cmd.Flags())
	from.add(cmd.Flags())
	return cmd
}
