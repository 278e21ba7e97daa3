package cli

import (
	"github.com/spf13/cobra"

	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/monitor"
	"github.com/fleetline/fleetline/services/server"
)

func sinkCommand() *cobra.Command {
	f := serviceFlags{Service: server.Service{Config: server.Config{Sink: true}, Listen: monitor.SinkAddress}}
	cmd := &cobra.Command{
		Use:   "sink [--nats URL] [--clickhouse DSN]",
		Short: "Move records from NATS into ClickHouse",
		Long: `Move records from NATS into ClickHouse. The sink first creates or upgrades the tables.
Without --clickhouse, it stores the records in the data folder, and runs the analyser too.`,
		Example: "  fleetline sink --nats nats://127.0.0.1:4222 --clickhouse clickhouse://127.0.0.1:9000/fleetline",
		Args:    command.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd, nil) },
	}
	f.add(cmd.Flags())
	return monitor.Profiled(cmd)
}
