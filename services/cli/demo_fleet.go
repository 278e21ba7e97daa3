package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/demo/fleet"
	"github.com/fleetline/fleetline/services/server"
)

// mostDemoClusters is the fleet that the benchmarks have.
const mostDemoClusters = 3500

// demoFleet is the day before the last midnight, so that a second start on one day makes the same records.
func demoFleet(clusters int) (config fleet.Config, edition string) {
	const day = 24 * time.Hour
	config = fleet.Config{
		Seed: 1, Clusters: clusters, Troubled: min(1+clusters/10, 4), Simulated: 4,
		Start: time.Now().UTC().Truncate(day).Add(-day), Length: day, Thinning: 14,
	}
	return config, fmt.Sprint(clusters, "-", config.Start.Format(time.DateOnly))
}

func loadFleet(ctx context.Context, n *server.Instance, config fleet.Config) error {
	f, err := fleet.New(config)
	if err != nil {
		return err
	}
	// The hub's parts are joined, as its shipper would have them.
	_, err = f.Gather(config.Length, 8<<20, func(batches map[string]*record.Batch) error {
		for cluster, batch := range batches {
			if err := n.Publish(ctx, cluster, *batch); err != nil {
				return err
			}
		}
		return nil
	})
	return err
}
