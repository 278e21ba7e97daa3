// Command fleetline-shipper is `fleetline ship` alone, small enough to run on every cluster.
package main

import (
	"os"

	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/monitor"
	"github.com/fleetline/fleetline/services/shipper"
)

func main() {
	root := shipper.Command("fleetline-shipper")
	root.AddCommand(monitor.ProbeCommand(), command.VersionCommand("Print the version", func() string { return "" }))
	os.Exit(command.Execute(root))
}
