package faults

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authentication "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
	"github.com/fleetline/fleetline/tests/support/link"
)

// newAccount makes a ServiceAccount that may read, and returns a token that ends with it.
func newAccount(t *testing.T, plane *controlplane.Plane) (account *controlplane.Object, token string) {
	admin := plane.As(t, "admin")
	admin.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: shipper},
		roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: shipper, namespace: default}]}`)
	account = admin.Create(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: shipper, namespace: default}}`)
	accounts := coreclient.NewForConfigOrDie(plane.Admin).ServiceAccounts("default")
	issued, err := accounts.CreateToken(t.Context(), "shipper", &authentication.TokenRequest{}, metav1.CreateOptions{})
	require.NoError(t, err)
	return account, issued.Status.Token
}

// pluginKubeconfig signs in through an exec plugin, which hands out the token that was last given to setToken.
func pluginKubeconfig(t *testing.T, config *rest.Config) (path string, setToken func(string)) {
	const version = "client.authentication.k8s.io/v1"
	path, answer := controlplane.WriteKubeconfig(t, map[string]*rest.Config{cluster: config}), filepath.Join(t.TempDir(), "answer")
	file, err := clientcmd.LoadFromFile(path)
	require.NoError(t, err)
	plugin := api.ExecConfig{APIVersion: version, Command: "cat", Args: []string{answer}, InteractiveMode: api.NeverExecInteractiveMode}
	file.AuthInfos[cluster] = &api.AuthInfo{Exec: &plugin}
	require.NoError(t, clientcmd.WriteToFile(*file, path))
	return path, func(token string) {
		text := `{"apiVersion": "` + version + `", "kind": "ExecCredential", "status": {"token": "` + token + `"}}`
		require.NoError(t, os.WriteFile(answer, []byte(text), 0o600))
	}
}

const warned = "SELECT cluster, problem FROM warnings ORDER BY cluster"

func TestATokenThatStopsWorkingIsAWarningAGapAndAnAlertUntilItIsRenewed(t *testing.T) {
	s, plane := newSite(t), controlplane.Start(t, controlplane.Options{})
	toCluster, throughLink := link.ToCluster(t, plane.Admin)
	account, token := newAccount(t, plane)
	kubeconfig, setToken := pluginKubeconfig(t, throughLink)
	setToken(token)
	ship := func(name, kubeconfig, data string) *binary.Process {
		return binary.Start(t, "ship", "--kubeconfig", kubeconfig, "--cluster", name, "--include", "configmaps",
			"--nats", s.toNATS.Address, "--data", data, "--heartbeat", "500ms", "--patient")
	}
	alerting := func(want string) {
		t.Helper()
		_, metrics := s.serve.Get("/metrics")
		assert.Contains(t, metrics, `fleetline_warned_clusters{problem="watch-failing"} `+want+"\n")
	}
	shipper := ship(cluster, kubeconfig, t.TempDir())
	shipper.AwaitReady()

	// A watch that is open outlives its token, but the warning does not wait for it to end.
	plane.As(t, "admin").Delete(account)
	s.await("edge,watch-failing", warned)
	toCluster.Cut()
	toCluster.Mend()
	s.await("0,1", "SELECT kinds_watched, kinds_unwatched['ConfigMap'] LIKE '%(401)%' FROM clusters")
	stopped := s.rows("SELECT covered_until FROM clusters")
	plane.As(t, "user").Create(held("meanwhile"))
	s.await("1", "SELECT (SELECT until FROM warnings) > covered_until + INTERVAL 2 SECOND FROM clusters")
	assert.Equal(t, stopped, s.rows("SELECT covered_until FROM clusters"), "nothing is watched, so nothing is covered")

	const cause = "the API server refuses the shipper's credentials (401)"
	assert.Regexp(t, `credentials \(401\).* Renew `, s.rows("SELECT message FROM warnings"))
	status, body := shipper.Get("/readyz")
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.Contains(t, body, cause)
	assert.Contains(t, shipper.Stderr(), cause)
	alerting("1")

	// This one has never been recorded, and is mended by a restart.
	withToken := func(token string) string {
		config := rest.CopyConfig(plane.Admin)
		config.BearerToken = token
		return controlplane.WriteKubeconfig(t, map[string]*rest.Config{"new": config})
	}
	refused := ship("new", withToken(token), t.TempDir())
	s.await("edge,watch-failing new,watch-failing", warned)
	alerting("2")
	assert.NotContains(t, s.rows("SELECT * FROM warnings")+shipper.Stderr()+refused.Stop().Stderr, token)

	_, token = newAccount(t, plane)
	setToken(token)
	s.await("new,watch-failing", warned)
	shipper.AwaitReady()
	s.await("meanwhile", liveNames)
	ship("new", withToken(token), t.TempDir())
	s.await("", warned)
	alerting("0")
}
