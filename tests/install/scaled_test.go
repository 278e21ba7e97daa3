package install

import (
	"crypto/tls"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

func TestScaledOutItLosesANATSServerAndNoRecord(t *testing.T) {
	s := newStage(t)
	centre := s.site(hub(t), "scaled", "")
	dsn := storetest.DSN(t)
	centre.secret("fleetline-clickhouse", map[string]string{"password": "hunter2", "reader-password": "hunter2"})
	centre.install(centralChart, fmt.Sprintf("{mode: scaled, clickhouse: {url: %q}, global: {fleetHost: "+
		"fleet.example.com}, hub: {enabled: false}, registrar: {extraArgs: [--interval=300ms]}}", dsn))
	centre.start()
	running := []string{
		"fleetline-nats-0/nats", "fleetline-nats-1/nats", "fleetline-nats-2/nats", "fleetline-sink-0/sink", "fleetline-sink-1/sink",
		"fleetline-0/server", "fleetline-1/server", "fleetline-registrar-0/registrar",
	}
	s.awaitReady(running...)

	// This cluster gets the shipper's own chart, and a credential by hand, as under Argo CD.
	edge := s.site(controlplane.Start(t, controlplane.Options{}), "fleetline", "edge-")
	edge.admin.Create(strings.Replace(binary.Output(t, centre.authority("issue", "edge-1", "-o", "secret")...),
		"metadata:\n", "metadata:\n  namespace: fleetline\n", 1))
	edge.install(shipperChart, `{cluster: edge-1, global: {fleetHost: fleet.example.com}, nats: {proxy: "proxy:3128"}}`)
	s.proxy()
	edge.start()
	running = append(running, "edge-fleetline-shipper-0/shipper")
	s.awaitReady(running...)

	url := "tls://" + s.address("fleetline-nats:4222")
	shippers, services := s.containers["edge-fleetline-shipper-0/shipper"].root+
		"/credential/nats.creds", s.containers["fleetline-0/server"].root+"/authority/service/nats.creds"
	assertConfined(t, url, shippers, services)
	doctor := []string{"doctor", "--nats", url, "--nats-creds", services, "--clickhouse", dsn}
	s.shows("copies: 3", doctor...)

	// The stream's leader dies amid writes, and after its return the server that all clients are on.
	written := 0
	lose := func(name string) {
		for i := range 60 {
			if written++; i == 30 {
				s.containers[name].held = true
				s.containers[name].Kill()
			}
			edge.admin.Apply(fmt.Sprintf(
				"{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: counter}, data: {count: %q}}", fmt.Sprint(written)))
		}
		s.shows(fmt.Sprintf("\n%d,%[1]d\n", written), "sql", "--server", s.address("fleetline-1:7470"),
			"-o", "csv", "SELECT count(), uniqExact(resource_version) FROM changes WHERE name = 'counter'")
		s.shows("down or behind on "+strings.TrimSuffix(name, "/nats"), doctor...)
	}
	regain := func(name string) {
		s.containers[name].held = false
		s.awaitReady(running...)
	}
	conn, err := connect(t, url, services)
	require.NoError(t, err)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	queue, err := js.Stream(t.Context(), stream.Name)
	require.NoError(t, err)
	leader := queue.CachedInfo().Cluster.Leader + "/nats"
	lose(leader)
	regain(leader)
	lose("fleetline-nats-0/nats")

	// A server that was down learns of a revocation, and every server takes a new certificate while it runs.
	stolen := write(t, filepath.Join(t.TempDir(), "nats.creds"), read(t, shippers))
	assert.Contains(t, binary.Run(t, centre.authority("revoke", "edge-1", "--nats", url)...).Stderr, "NATS servers that have it: 2")
	running = running[:len(running)-1]
	s.containers["edge-fleetline-shipper-0/shipper"].Kill()
	s.refresh = s.refresh[:len(s.refresh)-1]
	delete(s.containers, "edge-fleetline-shipper-0/shipper")
	regain("fleetline-nats-0/nats")
	binary.Output(t, centre.authority("init", "--host", "new.example.com")...)
	for i := range 3 {
		server := s.containers[fmt.Sprintf("fleetline-nats-%d/nats", i)]
		process, direct := server.Process, "tls://"+s.address(server.host+":4222")
		s.await(server.host+" has the new certificate", func() bool {
			_, err := connect(t, direct, services, nats.Secure(&tls.Config{ServerName: "new.example.com"}))
			return err == nil
		})
		assert.Same(t, process, server.Process, "it was restarted")
		_, err = connect(t, direct, stolen)
		require.ErrorContains(t, err, "revoked")
	}
	for name, c := range s.containers {
		assert.NotContains(t, c.Stderr(), "hunter2", name)
	}
}
