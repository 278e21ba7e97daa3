package shipper

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/fleetline/fleetline/ingest/stream"
)

// CheckCredential refuses one cluster's credential for another. NATS would too, but only as a timeout at each publish.
func CheckCredential(path string, clusters []Cluster) error {
	if path == "" {
		return nil
	}
	credential, err := stream.ReadCredential(path)
	if err != nil {
		return err
	}
	for _, cluster := range clusters {
		if credential.Cluster != "" && credential.Cluster != cluster.Name {
			return fmt.Errorf("the credential %s is for the cluster %q, and cannot publish as %q; "+
				"check --cluster, or give this cluster a shipper and a credential of its own", path, credential.Cluster, cluster.Name)
		}
	}
	return nil
}

func registerExpiry(registry prometheus.Registerer, path string) {
	promauto.With(registry).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "fleetline_shipper_credential_expiry_timestamp_seconds",
		Help: "When the NATS credential ends, or 0 if it never does or there is none.",
	}, func() float64 {
		credential, _ := stream.ReadCredential(path) // The log says why one cannot be read.
		return float64(max(credential.Expires.Unix(), 0))
	})
}
