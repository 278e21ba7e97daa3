package cli_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
	"github.com/fleetline/fleetline/tests/support/suite"
	"github.com/fleetline/fleetline/tests/support/watchstream"
)

// startNATS returns the URL of a server that the binaries know only by that.
func startNATS(t *testing.T) string {
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
	})
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	require.True(t, s.ReadyForConnections(binary.Patience))
	return s.ClientURL()
}

func assertMonitored(t *testing.T, service *binary.Process, metric string) {
	t.Helper()
	service.AwaitReady()
	status, _ := service.Get("/healthz")
	assert.Equal(t, http.StatusOK, status)
	_, metrics := service.Get("/metrics")
	assert.Contains(t, metrics, metric)
}

func awaitOutput(t *testing.T, want string, args ...string) {
	t.Helper()
	for deadline := time.Now().Add(binary.Patience); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if strings.Contains(binary.Output(t, args...), want) {
			return
		}
	}
	require.Contains(t, binary.Output(t, args...), want)
}

func TestServeWaitsForTheSinkAndEveryWayInMeetsThere(t *testing.T) {
	suite.FullOnly(t, "it starts many services")
	t.Parallel()
	nats, dsn := startNATS(t), storetest.DSN(t)
	file := writeFile(t, "incident.jsonl", watchstream.Incident())
	serve := binary.Start(t, "serve", "--nats", nats, "--clickhouse", dsn)
	for _, path := range []string{"/readyz", "/api/v1/findings"} {
		status, body := serve.Get(path)
		require.Equal(t, http.StatusServiceUnavailable, status)
		require.Contains(t, body, "start `fleetline sink`")
	}
	assertOneMessage(t, binary.Run(t, "findings", "--clickhouse", dsn), 1, "start `fleetline sink`")
	assertOneMessage(t, binary.Run(t, "import", "--nats", nats, file), 1, "start `fleetline sink`")

	sink := binary.Start(t, "sink", "--nats", nats, "--clickhouse", dsn)
	assertMonitored(t, sink, "fleetline_sink_messages_total")
	assertMonitored(t, serve, "fleetline_analyser_last_success_timestamp_seconds")
	status, _ := sink.Get("/api/v1/findings")
	require.Equal(t, http.StatusNotFound, status)

	key := "--hash-key-file=" + writeFile(t, "key", strings.Repeat("k", 32))
	require.Contains(t, importIncident(t, "a", key, "--server", serve.URL), "3 findings")
	require.Contains(t, importIncident(t, "b", key, "--nats", nats, "--server", serve.URL), "6 findings")
	require.Contains(t, importIncident(t, "c", key, "--nats", nats, "--clickhouse", dsn), "9 findings")
	require.Contains(t, importIncident(t, "d", key, "--clickhouse", dsn), "12 findings")
	require.Contains(t, importIncident(t, "e", key, "--nats", nats), "Stored.")
	awaitOutput(t, "15", "sql", "SELECT count() FROM findings", "--server", serve.URL)
	require.Equal(t, findings(t, "--server", serve.URL), findings(t, "--clickhouse", dsn))

	sink.Stop()
	serve.Stop()
	left, err := os.ReadDir(binary.Home(t))
	require.NoError(t, err)
	require.Empty(t, left, "nothing is embedded, so there is no data folder")
}

func TestASinkWithItsOwnNATSRunsBesideServe(t *testing.T) {
	t.Parallel()
	dsn := storetest.DSN(t)
	sink := binary.Start(t, "sink", "--clickhouse", dsn, "--nats-listen", "127.0.0.1:0")
	serve := binary.Start(t, "serve", "--clickhouse", dsn)
	assertOneMessage(t, binary.Run(t, "import", "--server", serve.URL, "--cluster", "hub",
		writeFile(t, "incident.jsonl", watchstream.Incident())), 1, "start it with --nats")
	require.Contains(t, importIncident(t, "hub", "--server", serve.URL, "--nats", sink.AwaitLog(`nats://\S+`)[0]), "3 findings")
}

func TestAnImportThroughNATSWaitsForTheHolderThatStoresFromIt(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	binary.Start(t, "sink", "--nats", nats)
	require.Contains(t, importIncident(t, "hub", "--nats", nats), "3 findings")
}

func TestTheAnalyserOutlivesItsFailures(t *testing.T) {
	t.Parallel()
	dsn := storetest.DSN(t)
	importIncident(t, "hub", "--clickhouse", dsn)
	db := storetest.Connect(t, dsn)

	require.NoError(t, db.Exec(t.Context(), "RENAME TABLE analyser_state TO away", nil))
	serve := binary.Start(t, "serve", "--clickhouse", dsn, "--stall-after", "5m")
	serve.AwaitLog("the analyser failed")
	meanwhile := binary.Run(t, "findings", "--server", serve.URL)
	require.Equal(t, []int{1, 1 + 3}, []int{meanwhile.Status, strings.Count(meanwhile.Stdout, "\n")})
	require.Contains(t, meanwhile.Stderr, "may be old or not whole")
	require.NoError(t, db.Exec(t.Context(), "RENAME TABLE away TO analyser_state", nil))
	serve.AwaitLog("analysing again")
	require.Len(t, findings(t, "--server", serve.URL), 2)
}

func TestShippersRecordALiveCluster(t *testing.T) {
	t.Parallel()
	plane := controlplane.Start(t, controlplane.Options{})
	admin := plane.As(t, "admin")
	const context = "arn:aws:eks:eu-west-1:000000000000:cluster/shop"
	kubeconfig := controlplane.WriteKubeconfig(t, map[string]*rest.Config{context: plane.Admin})
	nats, dsn := startNATS(t), storetest.DSN(t)

	// The shipper comes first, so that it has to wait for the stream.
	ship := binary.Command{Program: binary.ShipperPath(t), Env: []string{
		"KUBECONFIG=" + kubeconfig, "FLEETLINE_NATS=" + nats, "FLEETLINE_INCLUDE=configmaps,namespaces",
	}}.Start(t)
	ship.AwaitLog("start `fleetline sink`")
	binary.Start(t, "sink", "--nats", nats, "--clickhouse", dsn)
	serve := binary.Start(t, "serve", "--clickhouse", dsn)
	up := binary.Start(t, "up", "--kubeconfig", kubeconfig, "--context", context+"=shop", "--include", "cm,ns", "--exclude", "ns")
	assertMonitored(t, ship, `fleetline_shipper_recording{cluster="`+context+`"} 1`)
	assertMonitored(t, up, `fleetline_shipper_recording{cluster="shop"} 1`)

	admin.Delete(admin.Create("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: settings}}"))
	const deletions = "SELECT cluster, kind, name, state FROM deletions"
	awaitOutput(t, context+",ConfigMap,settings,gone", "sql", deletions, "-o", "csv", "--server", serve.URL)
	awaitOutput(t, "shop,ConfigMap,settings,gone", "sql", deletions, "-o", "csv")
	require.Equal(t, "kind\nConfigMap\n", binary.Output(t, "sql", "SELECT DISTINCT kind FROM changes"))

	ship.Stop()
	require.NotContains(t, up.Stop().Stderr, "WRN")
	require.NotContains(t, ship.Stderr()+up.Stderr(), plane.Admin.BearerToken)
}

func TestAStoppedShipperSendsWhatItHolds(t *testing.T) {
	t.Parallel()
	plane := controlplane.Start(t, controlplane.Options{})
	nats := startNATS(t)
	ship := binary.Start(t, "ship", "--nats", nats, "--kubeconfig", plane.Kubeconfig, "--include", "namespaces")
	ship.AwaitLog("recording")
	ship.AwaitLog("cannot publish")
	status, reason := ship.Get("/readyz")
	require.Equal(t, http.StatusServiceUnavailable, status)
	require.Contains(t, reason, "NATS does not take the records")
	ship.Signal(os.Interrupt)

	// Only now is there a stream. This process makes it, since a sink could take longer to start than the shipper waits.
	conn, err := stream.Connect(nats, zerolog.Nop())
	require.NoError(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	_, err = stream.Consumer(t.Context(), js)
	require.NoError(t, err)
	require.Zero(t, ship.Wait().Status, ship.Stderr())

	binary.Start(t, "sink", "--nats", nats)
	awaitOutput(t, "kube-system", "sql", "SELECT name FROM objects WHERE cluster IN (SELECT cluster FROM clusters)")
}
