package cli_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
	"github.com/fleetline/fleetline/tests/support/watchstream"
)

func TestAClusterThatCannotBeUsedGetsOneMessage(t *testing.T) {
	t.Parallel()
	importIncident(t, "hub")
	closed, nats := binary.ClosedAddress(t), startNATS(t)
	for kubeconfig, says := range map[string][]string{
		filepath.Join(t.TempDir(), "missing"):     {"cannot read the kubeconfig", "--kubeconfig"},
		writeFile(t, "kubeconfig", "clusters: ["): {"cannot read the kubeconfig", "mend it"},
		controlplane.WriteKubeconfig(t, map[string]*rest.Config{"edge": {Host: "https://" + closed}}): {
			"cluster edge: cannot reach the API server at https://" + closed, "kubectl version"},
	} {
		assertOneMessage(t, binary.Run(t, "up", "--kubeconfig", kubeconfig), 1, says...)
		assertOneMessage(t, binary.Command{Program: binary.ShipperPath(t)}.Run(t, "--nats", nats, "--kubeconfig", kubeconfig), 1, says...)
	}
	assertOneMessage(t, binary.Run(t, "up"), 1, "there is no kubeconfig", binary.Home(t))
	require.Len(t, findings(t), 3)
}

func TestAnUnreachableServerGetsOneMessageWithoutItsPassword(t *testing.T) {
	t.Parallel()
	closed, file := binary.ClosedAddress(t), writeFile(t, "incident.jsonl", watchstream.Incident())
	login := "me:hunter2@" + closed
	kubeconfig := controlplane.WriteKubeconfig(t, map[string]*rest.Config{"edge": {Host: "https://" + login}})
	for says, commands := range map[string][][]string{
		"check --server": {
			{"findings", "--server", "http://" + login},
			{"import", "--cluster", "hub", file, "--server", closed},
		},
		"check --nats": {
			{"sink", "--nats", "nats://" + login},
			{"ship", "--nats", "nats://" + login, "--kubeconfig", kubeconfig},
			{"import", file, "--nats", login},
		},
		"check --clickhouse": {
			{"serve", "--clickhouse", "clickhouse://" + login},
			{"sink", "--clickhouse", "http://" + login},
			{"sql", "SELECT 1", "--clickhouse", "http://" + closed + "?password=hunter2"},
		},
		"kubectl version": {{"up", "--kubeconfig", kubeconfig}},
	} {
		for _, args := range commands {
			result := binary.Run(t, args...)
			assertOneMessage(t, result, 1, closed, says)
			assert.NotContains(t, result.Stderr, "hunter2")
		}
	}

	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }))
	defer stranger.Close()
	for _, command := range []string{"findings", "export"} {
		assertOneMessage(t, binary.Run(t, command, "--server", stranger.URL), 1, "check that --server names")
	}
}

func TestAPortInUseGetsOneMessage(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	for _, flag := range []string{"--listen", "--nats-listen"} {
		assertOneMessage(t, binary.Run(t, "serve", flag, taken.Addr().String()), 1, "address already in use", flag)
	}
}

func TestAMissingEngineGetsOneMessageAndNoFolder(t *testing.T) {
	t.Parallel()
	user := binary.Command{Env: []string{"CHDB_LIB_PATH=" + filepath.Join(t.TempDir(), "libchdb.so")}}
	kubeconfig := controlplane.WriteKubeconfig(t, map[string]*rest.Config{"edge": {Host: "https://" + binary.ClosedAddress(t)}})
	for _, args := range [][]string{
		{"findings"}, {"serve"}, {"demo"}, {"up", "--kubeconfig", kubeconfig},
		{"import", "--cluster", "hub", writeFile(t, "incident.jsonl", watchstream.Incident())},
	} {
		assertOneMessage(t, user.Run(t, args...), 1, "engine is missing", "make engine")
	}
	left, err := os.ReadDir(binary.Home(t))
	require.NoError(t, err)
	require.Empty(t, left)

	binary.Start(t, "serve")
	require.Zero(t, user.Run(t, "sql", "SELECT 1").Status, "a client of the holder needs no engine")
}

func TestAMalformedFileKeepsWhatCameBefore(t *testing.T) {
	t.Parallel()
	binary.Start(t, "serve")
	lines := strings.SplitAfter(watchstream.Incident(), "\n")
	cut := writeFile(t, "cut.jsonl", strings.Join(lines[:10], "")+lines[10][:40])
	partial := binary.Run(t, "import", "--cluster", "hub", cut)
	require.Equal(t, 1, partial.Status)
	require.Regexp(t, `^fleetline: .*cut.jsonl: line 11: .*Kept the 10 changes.*\n$`, partial.Stderr)
	require.Contains(t, partial.Stdout, "Widget shop/w1", "what was kept has its findings")
	require.Equal(t, 10, countChanges(t))

	notes := writeFile(t, "notes.txt", "no JSON here")
	assertOneMessage(t, binary.Run(t, "import", "--cluster", "hub", notes), 1, notes+": line 1: ", "Nothing of it was imported")
	assertOneMessage(t, binary.Run(t, "import", "--cluster", "hub", cut, notes+".missing"), 1, "no such file")
	assertOneMessage(t, binary.Run(t, "import", "--cluster", "hub", filepath.Dir(notes)), 1, "no file in it is in a format")
	assertOneMessage(t, binary.Run(t, "import", cut), 2, "name it with --cluster")

	whole := writeFile(t, "whole.jsonl", watchstream.Incident())
	mixed := binary.Run(t, "import", "--cluster", "hub", notes, filepath.Dir(whole))
	require.Equal(t, 1, mixed.Status)
	require.Contains(t, mixed.Stderr, filepath.Dir(whole)+": read 48 changes")
	require.Equal(t, watchstream.Changes, countChanges(t))
	require.Len(t, findings(t), 3)
}
