package cli

import (
	"fmt"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/services/cli/doctor"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/folder"
	"github.com/fleetline/fleetline/services/internal/natsflags"
	"github.com/fleetline/fleetline/services/internal/terminal"
	"github.com/fleetline/fleetline/services/shipper"
)

func doctorCommand() *cobra.Command {
	var (
		config  doctor.Config
		watched shipper.Flags
	)
	format := &command.Choice{Value: "text", Allowed: []string{"text", asJSON}}
	cmd := &cobra.Command{
		Use:   "doctor [--kubeconfig FILE] [--nats URL] [--clickhouse DSN] [--server URL]",
		Short: "Troubleshoot permissions, NATS, ClickHouse, the schema and the clocks",
		Long: `Check permissions, NATS, ClickHouse, the schema and the clocks, and suggest a fix for each problem.
Give it the same flags as the command that fails. It changes nothing, and exits with 1 if a check fails.`,
		Example: `  fleetline doctor
  fleetline doctor --context edge-1 --nats wss://fleet.example.com --nats-creds edge-1.creds
  fleetline doctor --server https://fleetline.example.com --token-file token`,
		Args: command.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			shipper.RouteKlog(*zerolog.Ctx(cmd.Context()))
			config.Selection, config.Rules = watched.Selection, watched.Rules
			config.WantsCluster = config.Kubeconfig+config.Name+config.As != "" || len(config.Contexts) > 0 ||
				config.NATS+config.ClickHouse+config.Server == ""
			results := doctor.Examine(cmd.Context(), config)
			if format.Value == asJSON {
				err = printJSON(cmd.OutOrStdout(), results)
			} else {
				err = printText(cmd.OutOrStdout(), describeResults(results))
			}
			failed := 0
			for _, result := range results {
				if result.Status == doctor.Fail {
					failed++
				}
			}
			if err == nil && failed > 0 {
				return fmt.Errorf("%d of %d checks failed", failed, len(results))
			}
			return err
		},
	}
	flags := cmd.Flags()
	watched.AddChoice(flags)
	shipper.CompleteContexts(cmd)
	flags.StringVar(&config.As, "as", "", "check the permissions of this `user`, such as system:serviceaccount:NAMESPACE:NAME")
	flags.StringVar(&config.NATS, "nats", "", "check the NATS server at this `URL`")
	natsflags.Add(flags, &config.NATSAccess)
	flags.StringVar(&config.ClickHouse, "clickhouse", "", "check the ClickHouse server with this `DSN` instead of the data folder")
	flags.StringVar(&config.Server, "server", "", "check the running Fleetline at this `URL` instead of the data folder")
	config.SignIn.Add(flags)
	folder.AddFlag(flags, &config.Data)
	flags.VarP(format, "output", "o", "print the output in this format")
	return cmd
}

func describeResults(results []doctor.Result) string {
	var text strings.Builder
	for i, result := range results {
		if i == 0 || result.Subject != results[i-1].Subject {
			fmt.Fprintln(&text, terminal.Line(result.Subject))
		}
		fmt.Fprintf(&text, "  %-7s  %-12s  %s\n", result.Status, result.Check, terminal.Line(result.Finding))
		if result.Fix != "" {
			fmt.Fprintf(&text, "%25sFix: %s\n", "", terminal.Line(result.Fix))
		}
	}
	return text.String()
}
