package registrar

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/fleetline/fleetline/services/credentials/authority"
)

type gauges struct {
	credentials         *prometheus.GaugeVec
	passed, certificate prometheus.Gauge
}

func newGauges(registry prometheus.Registerer) gauges {
	register := promauto.With(registry)
	return gauges{
		credentials: register.NewGaugeVec(prometheus.GaugeOpts{
			Name: "fleetline_registrar_credentials", Help: "Clusters by the state of their credential.",
		}, []string{"state"}),
		passed: register.NewGauge(prometheus.GaugeOpts{
			Name: "fleetline_registrar_last_success_timestamp_seconds", Help: "When a pass last did all its work.",
		}),
		certificate: register.NewGauge(prometheus.GaugeOpts{
			Name: "fleetline_registrar_certificate_expiry_timestamp_seconds", Help: "When the servers' newest certificate ends.",
		}),
	}
}

func (g gauges) show(a *authority.Authority) {
	counts := map[string]float64{authority.Valid: 0, authority.Expired: 0, authority.Revoked: 0, authority.Leaving: 0}
	for _, entry := range a.Clusters() {
		counts[entry.State()]++
	}
	for state, count := range counts {
		g.credentials.WithLabelValues(state).Set(count)
	}
	_, expires := a.Server()
	g.certificate.Set(float64(expires.Unix()))
}
