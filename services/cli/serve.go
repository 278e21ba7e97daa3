package cli

import (
	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/monitor"
	"github.com/fleetline/fleetline/services/server"
)

func serveCommand() *cobra.Command {
	f := serviceFlags{Service: server.Service{Config: server.Config{Analyse: true}, Listen: monitor.ServeAddress, API: true}}
	cmd := &cobra.Command{
		Use:   "serve [--clickhouse DSN] [--nats URL]",
		Short: "Run the analyser, and serve the API and the web UI",
		Long: `Run the analyser, and serve the API and the web UI.
With --clickhouse, it waits for a sink to create the tables, and needs --nats only to accept imports.
Without --clickhouse, it stores the records in the data folder, and runs the sink too.`,
		Example: "  fleetline serve --clickhouse clickhouse://127.0.0.1:9000/fleetline",
		Args:    command.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd, nil) },
	}
	f.add(cmd.Flags())
	return monitor.Profiled(cmd)
}
