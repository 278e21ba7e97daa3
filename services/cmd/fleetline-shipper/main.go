// Command fleetline-shipper is `fleetline ship` alone, small enough to run on every cluster.
package main

import (
	"os"

	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/shipper"
)

func main() { os.Exit(command.Execute(shipper.Root())) }
