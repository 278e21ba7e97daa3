package controlplane

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

func TestPlane(t *testing.T) {
	plane := Start(t, Options{ControllerManager: true})
	client := plane.As(t, "tester")

	t.Run("writes carry the manager's name", func(t *testing.T) {
		plane.As(t, "installer").InstallCRD("example.com", "Policy", ClusterScoped)
		policy := plane.As(t, "author").Create(`{apiVersion: example.com/v1, kind: Policy, metadata: {name: p}, spec: {size: 1}}`)
		var managers []string
		for _, entry := range plane.As(t, "operator").PatchStatus(policy, `status: {phase: Ready}`).GetManagedFields() {
			managers = append(managers, entry.Manager+"/"+entry.Subresource)
		}
		assert.ElementsMatch(t, []string{"author/", "operator/status"}, managers)
	})

	t.Run("a kubeconfig's contexts keep their rights", func(t *testing.T) {
		file, err := clientcmd.LoadFromFile(WriteKubeconfig(t, map[string]*rest.Config{"admin": plane.Admin, "limited": plane.Limited}))
		require.NoError(t, err)
		listSecrets := func(context string) error {
			config, err := clientcmd.NewNonInteractiveClientConfig(*file, context, nil, nil).ClientConfig()
			require.NoError(t, err)
			return discovery.NewDiscoveryClientForConfigOrDie(config).RESTClient().Get().AbsPath("/api/v1/secrets").Do(t.Context()).Error()
		}
		assert.NoError(t, listSecrets("admin"))
		assert.True(t, apierrors.IsForbidden(listSecrets("limited")))
	})

	// Only the garbage collector ends a foreground deletion.
	owner := client.Create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: owner, namespace: default}}`)
	client.Delete(owner, metav1.DeletePropagationForeground)
	client.WaitGone(owner)
}

func TestAMissingBinarySaysWhatToDo(t *testing.T) {
	t.Setenv("FLEETLINE_TEST_KUBE_BIN", "")
	_, err := findBinary("kube-nonesuch")
	assert.ErrorContains(t, err, "run scripts/fetch-kube")

	t.Setenv("FLEETLINE_TEST_KUBE_BIN", t.TempDir())
	_, err = findBinary("kube-apiserver")
	assert.ErrorContains(t, err, "which has no kube-apiserver")
}
