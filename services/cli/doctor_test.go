package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/services/cli/doctor"
	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

// examine checks what holds of every result, and returns them as "status finding; fix" by "subject check".
func examine(t *testing.T, args ...string) map[string]string {
	t.Helper()
	run := binary.Run(t, append([]string{"doctor", "-o", "json"}, args...)...)
	var results []doctor.Result
	require.NoError(t, json.Unmarshal([]byte(run.Stdout), &results), run.Stderr)
	found, status := map[string]string{}, 0
	for _, result := range results {
		found[result.Subject+" "+result.Check] = result.Status + " " + result.Finding + "; " + result.Fix
		if result.Status == doctor.Fail || result.Status == doctor.Warn {
			assert.NotEmpty(t, result.Fix, result.Finding)
		}
		if result.Status == doctor.Fail {
			status = 1
		}
	}
	assert.Equal(t, status, run.Status)
	assert.NotContains(t, run.Stdout+run.Stderr, "hunter2")
	return found
}

func TestDoctorChecksAKubeconfigsRightsAndClock(t *testing.T) {
	t.Parallel()
	assert.Regexp(t, "^fail there is no kubeconfig.*--kubeconfig", examine(t)["kubeconfig file"])
	plane := controlplane.Start(t, controlplane.Options{})
	found := examine(t, "--kubeconfig", plane.Kubeconfig)
	assert.Regexp(t, `^ok may list and watch all \d\d kinds`, found["cluster test permissions"])
	assert.Regexp(t, "^ok", found["cluster test clock"])

	limited := []string{"--kubeconfig", plane.Kubeconfig, "--as", controlplane.LimitedUser, "--include", "pods,services.,nodes,podz"}
	assert.Regexp(t, "^fail may list and watch none of the 3 kinds", examine(t, limited...)["cluster test permissions"])
	admin := plane.As(t, "admin")
	admin.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: some}, rules: [
		{apiGroups: [""], resources: [pods], verbs: [list, watch]}, {apiGroups: [""], resources: [nodes], verbs: [list]}]}`)
	admin.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: some},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: some}, subjects: [{kind: User, name: limited}]}`)
	require.Eventually(t, func() bool {
		return binary.Run(t, append([]string{"doctor"}, limited...)...).Status == 0
	}, binary.Patience, 100*time.Millisecond)
	found = examine(t, limited...)
	assert.Regexp(t, "^warn may list and watch 1 of 3 kinds, and not nodes, services;", found["cluster test permissions"])
	assert.Regexp(t, "^warn no kind matches podz", found["cluster test kinds"])
	assert.Regexp(t, "^warn may not list namespaces", found["cluster test identity"])

	target, _ := url.Parse(plane.Admin.Host)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, _ = rest.TransportFor(plane.Admin)
	proxy.ModifyResponse = func(response *http.Response) error {
		response.Header.Set("Date", time.Now().Add(-time.Hour-30*time.Second).UTC().Format(http.TimeFormat))
		return nil
	}
	late := httptest.NewServer(proxy)
	defer late.Close()
	found = examine(t, "--context", "late", "--context", "gone", "--kubeconfig", controlplane.WriteKubeconfig(t, map[string]*rest.Config{
		"late": {Host: late.URL}, "gone": {Host: "https://" + binary.ClosedAddress(t), BearerToken: "hunter2"},
	}))
	assert.Regexp(t, `^warn 1h0m\d+s behind this machine's; run NTP`, found["cluster late clock"])
	assert.Regexp(t, "^fail cannot reach the API server", found["cluster gone connection"])
}

func TestDoctorFollowsTheServicesAsTheyComeUp(t *testing.T) {
	t.Parallel()
	found := examine(t, "--nats", "nats://me:hunter2@"+binary.ClosedAddress(t), "--clickhouse",
		"http://me:hunter2@"+binary.ClosedAddress(t), "--server", binary.ClosedAddress(t))
	for _, subject := range []string{"nats", "clickhouse", "server"} {
		assert.Regexp(t, "^fail cannot .*; check --"+subject, found[subject+" connection"])
	}

	dsn := storetest.DSN(t)
	servers := []string{"--nats", startNATS(t), "--clickhouse", dsn}
	found = examine(t, servers...)
	assert.Regexp(t, "^skipped", found["kubeconfig file"])
	assert.Regexp(t, "^fail there is no stream FLEETLINE; start `fleetline sink`", found["nats stream"])
	assert.Regexp(t, "^fail no sink answers", found["nats sink"])
	assert.Regexp(t, "^warn the database .* is not set up", found["clickhouse schema"])
	serve := binary.Start(t, append([]string{"serve"}, servers...)...)
	assert.Regexp(t, "^fail .*start `fleetline sink`", examine(t, "--server", serve.URL)["server readiness"])

	binary.Start(t, append([]string{"sink"}, servers...)...).AwaitReady()
	serve.AwaitReady()
	found = examine(t, append(servers, "--server", serve.URL)...)
	for _, check := range []string{
		"nats stream", "nats sink", "nats clock", "clickhouse schema", "clickhouse clock", "server readiness", "server fleet",
	} {
		assert.Regexp(t, "^ok", found[check], check)
	}
	require.NoError(t, storetest.Connect(t, dsn).Exec(t.Context(), "INSERT INTO schema_versions (version) VALUES (999)", store.Params{}))
	assert.Regexp(t, "^fail the data has schema version 999.*; upgrade Fleetline", examine(t, servers...)["clickhouse schema"])
}

func TestDoctorLooksAtADataFolderAndCreatesNone(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "data")
	assert.Regexp(t, "^skipped .* holds no records yet", examine(t, "--data", data)["data folder schema"])
	assert.NoDirExists(t, data)
	serve := binary.Start(t, "serve", "--data", data)
	found := examine(t, "--data", data)
	assert.Regexp(t, "^ok .* is held by `fleetline serve`", found["data folder folder"])
	assert.Regexp(t, "^ok", found["data folder readiness"])
	serve.Stop()
	assert.Regexp(t, "^ok version", examine(t, "--data", data)["data folder schema"])
}

func TestCompletionAndVersion(t *testing.T) {
	t.Parallel()
	kubeconfig := controlplane.WriteKubeconfig(t,
		map[string]*rest.Config{"hub": {Host: "https://hub.invalid"}, "edge": {Host: "https://edge.invalid"}})
	for want, args := range map[string][]string{
		"issue\t":       {"credential", "is"},
		"creds\nsecret": {"credential", "issue", "-o", ""},
		"edge\nhub":     {"doctor", "--kubeconfig", kubeconfig, "--context", ""},
		"terminating":   {"sql", "--recipe", ""},
		"text\njson":    {"findings", "--log-format", ""},
	} {
		assert.Contains(t, binary.Output(t, append([]string{"__complete"}, args...)...), want)
	}
	for _, program := range []string{binary.Path(t), binary.ShipperPath(t)} {
		name, run := filepath.Base(program), binary.Command{Program: program}
		assert.Regexp(t, "^"+name+` version \S+\n`, run.Run(t, "version").Stdout)
		script := writeFile(t, "completion", run.Run(t, "completion", "bash").Stdout)
		assert.Contains(t, binary.Command{Program: "bash"}.Run(t, "-c", `source "$0" && complete -p`, script).Stdout, " "+name+"\n")
	}
}

func TestAnInstallationThatWouldBeOpenOrCouldNeverWorkIsRefused(t *testing.T) {
	t.Parallel()
	authority, tokens, edge := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "edge.creds")
	require.NoError(t, os.WriteFile(filepath.Join(tokens, "sre"), []byte("hunter2"), 0o600))
	binary.Output(t, "credential", "init", "--authority", authority)
	binary.Output(t, "credential", "issue", "edge-1", "--authority", authority, "--out", edge)
	ship := []string{
		"ship", "--nats", binary.ClosedAddress(t), "--kubeconfig",
		controlplane.WriteKubeconfig(t, map[string]*rest.Config{"edge-2": {Host: "https://" + binary.ClosedAddress(t)}}),
	}
	for _, wrong := range []struct {
		status int
		want   string
		args   []string
	}{
		{2, "ask for a login with --tokens or --trusted-proxy", []string{"serve", "--listen", ":0"}},
		{2, "ask for credentials with --authority", []string{"serve", "--nats-listen", ":0"}},
		{2, "would let anyone choose a name", []string{"serve", "--trusted-proxy", "0.0.0.0/0"}},
		{1, "at least 24 letters", []string{"serve", "--tokens", tokens}},
		{1, "fleetline credential init", []string{"serve", "--nats-listen", "127.0.0.1:0", "--authority", t.TempDir()}},
		{2, "init, issue, revoke or list", []string{"credential", "isue"}},
		{2, "--authority", []string{"credential", "list"}},
		{2, "secret:NAMESPACE/NAME", []string{"credential", "list", "--authority", "secret:fleetline"}},
		{2, "name one cluster", []string{"credential", "revoke", "--authority", authority}},
		{1, "nothing was revoked", []string{"credential", "revoke", "egde-1", "--authority", authority}},
		{
			1, "choose another file with --out",
			[]string{"credential", "issue", "edge-1", "--authority", authority, "--out", tokens + "/none/edge.creds"},
		},
		{
			1, "the revocation is stored, but NATS has not been told",
			[]string{"credential", "revoke", "edge-1", "--authority", authority, "--nats", binary.ClosedAddress(t)},
		},
		{2, "need an authority in the hub", []string{"registrar", "--authority", authority, "--addon", "fleetline"}},
		{1, `is for the cluster "edge-1", and cannot publish as "edge-2"`, append(ship[:5:5], "--nats-creds", edge)},
		{1, "check --nats-proxy", append(ship[:5:5], "--nats-proxy", "http://me:hunter2@"+binary.ClosedAddress(t))},
		{2, "go together", append(ship[:5:5], "--hub-secret", "a/b")},
		{1, "connection refused", []string{"probe", "http://" + binary.ClosedAddress(t)}},
	} {
		result := binary.Run(t, wrong.args...)
		assertOneMessage(t, result, wrong.status, wrong.want)
		assert.NotContains(t, result.Stderr, "hunter2")
	}
}
