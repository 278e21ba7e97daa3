package formats

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
	"github.com/fleetline/fleetline/tests/support/link"
	"github.com/fleetline/fleetline/tests/support/watchstream"
)

var saveFrom = flag.String("save", "", "save a sample of this `fleetline` binary")

// questions are those to which a better analysis gives no other answer.
var questions = []string{
	"SELECT time, cluster, kind, namespace, name, uid, op, actor, paths, class, precision, resource_version, " +
		"finalizers FROM changes ORDER BY ALL",
	"SELECT cluster, reason, message FROM events ORDER BY ALL",
	"SELECT cluster, min(since), max(until) FROM coverage GROUP BY cluster ORDER BY ALL",
	"SELECT cluster, name, start, end FROM deletions WHERE cluster != 'audited' ORDER BY ALL",
	"SELECT id, type, start FROM findings ORDER BY ALL",
	"SELECT count() FROM quarantine",
	"history configmap/settings -o csv",
	"SELECT time, cluster, verb, name, user FROM requests",
}

const auditLog = `{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","auditID":"a1",` +
	`"stage":"ResponseComplete","verb":"delete",` +
	`"requestURI":"/api/v1/namespaces/shop/pods/web","user":{"username":"admin"},"objectRef":{"resource":"pods",` +
	`"namespace":"shop","name":"web","apiVersion":"v1"},` +
	`"responseStatus":{"code":200},"requestReceivedTimestamp":"2026-03-01T09:30:00.000000Z",` +
	`"stageTimestamp":"2026-03-01T09:30:00.010000Z"}` + "\n"

func TestSaveASample(t *testing.T) {
	if *saveFrom == "" {
		t.Skip("only with -save")
	}
	program, data, key := binary.Command{Program: *saveFrom}, t.TempDir(), keyFlag(t)
	url, js := startNATS(t)
	sent := make(chan *nats.Msg, 1000)
	_, err := js.Conn().ChanSubscribe("fleetline.records.*", sent)
	require.NoError(t, err)
	serve := program.Start(t, "serve", "--data", data, "--nats", url)
	version := strings.Fields(ask(t, program, data, "SELECT max(version) FROM schema_versions"))[1]

	for cluster, text := range map[string]string{"hub": watchstream.Incident(), "audited": auditLog} {
		result := binary.Command{Program: *saveFrom, Stdin: strings.NewReader(text)}.Run(t, "import",
			"--cluster", cluster, "--nats", url, "--data", data, key, "-")
		require.Zero(t, result.Status, result.Stderr)
	}
	recordLive(t, program, strings.TrimPrefix(url, "nats://"), "--data", data, key)
	require.NoError(t, stream.WaitStored(t.Context(), js, binary.Patience))
	serve.Stop()

	sample := filepath.Join("testdata", "schema-"+version)
	require.NoError(t, os.MkdirAll(sample, 0o755))
	var answers txtar.Archive
	for _, question := range questions {
		answers.Files = append(answers.Files, txtar.File{Name: question, Data: []byte(ask(t, program, data, question))})
	}
	require.NoError(t, os.WriteFile(filepath.Join(sample, answersFile), txtar.Format(&answers), 0o644))
	var wire []byte
	for range len(sent) {
		m := <-sent
		line, err := json.Marshal(message{m.Subject, m.Header, m.Data})
		require.NoError(t, err)
		wire = append(append(wire, line...), '\n')
	}
	require.NoError(t, os.WriteFile(filepath.Join(sample, wireFile), wire, 0o644))
	tar(t, "-czf", filepath.Join(sample, dataFile), "--owner=0", "--group=0", "--numeric-owner", "--exclude=holder.json", "-C", data, ".")

	for cluster := range exportFormats {
		require.NoError(t, os.WriteFile(exportFile(sample, cluster), []byte(ask(t, program, data, "export --cluster "+cluster)), 0o644))
	}
	backup := filepath.Join(t.TempDir(), backupFile)
	ask(t, program, data, "backup "+backup)
	packed, err := exec.Command("gzip", "-9nc", backup).Output()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(sample, backupFile+".gz"), packed, 0o644))
}

// recordLive ends with a write that cannot be sent.
func recordLive(t *testing.T, program binary.Command, natsAddress string, flags ...string) {
	plane, toNATS := controlplane.Start(t, controlplane.Options{APIServerFlags: []string{controlplane.Anonymous}}), link.To(t, natsAddress)
	shipper := program.Start(t, append([]string{
		"ship", "--kubeconfig", plane.Kubeconfig, "--cluster", liveCluster, "--include", "configmaps,events", "--nats", toNATS.Address,
	}, flags...)...)
	shipper.AwaitReady()
	client := plane.As(t, "operator")
	object := client.Create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: ` +
		`default, finalizers: [example.com/hold]}, data: {mode: a}}`)
	client.Patch(object, `data: {mode: b}`)
	client.Create(`{apiVersion: v1, kind: Event, metadata: {name: e, namespace: default}, reason: Changed, ` +
		`message: it changed, involvedObject: {kind: ConfigMap, name: settings, namespace: default}}`)
	client.Delete(object)
	client.Patch(object, `metadata: {finalizers: null}`)
	time.Sleep(time.Second)
	toNATS.Cut()
	client.Create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + unsentName + `, namespace: default}}`)
	time.Sleep(time.Second)
	shipper.Kill()
}
