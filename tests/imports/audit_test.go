package imports

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

const policy = `
apiVersion: audit.k8s.io/v1
kind: Policy
rules: [{level: RequestResponse, namespaces: [shop]}]
`

// act makes each sort of request that reads differently in a log.
func act(t *testing.T, plane *controlplane.Plane) {
	ctx, jo, operator := t.Context(), plane.As(t, "kubectl"), plane.As(t, "operator")
	jo.Create("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
	jo.Create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: shop}}")
	widget := func(metadata string) *controlplane.Object {
		return operator.Create("{apiVersion: example.com/v1, kind: FancyWidget, metadata: {namespace: shop, " + metadata + "}}")
	}

	held := widget("name: held, finalizers: [example.com/a, example.com/b]")
	held = operator.Patch(held, "spec: {size: 1}")
	held, err := operator.Resource(held).Update(ctx, held, metav1.UpdateOptions{})
	require.NoError(t, err)
	require.NoError(t, operator.Resource(held).Delete(ctx, "held", metav1.DeleteOptions{DryRun: []string{"All"}}))
	time.Sleep(300 * time.Millisecond)
	jo.Delete(held)
	time.Sleep(1200 * time.Millisecond)
	_, err = operator.Resource(held).Patch(ctx, "held", types.MergePatchType,
		[]byte(`{"metadata":{"finalizers":["example.com/a","example.com/b","example.com/late"]}}`), metav1.PatchOptions{})
	require.Error(t, err)
	held = operator.Get(held)
	held.SetFinalizers([]string{"example.com/b"})
	_, err = operator.Resource(held).Update(ctx, held, metav1.UpdateOptions{})
	require.NoError(t, err)
	time.Sleep(300 * time.Millisecond)
	jo.Patch(held, "metadata: {finalizers: null}")

	jo.Delete(widget("generateName: quick-"))
	widget("name: swept, labels: {sweep: 'yes'}")
	idle := widget("name: idle")
	require.NoError(t, jo.Resource(idle).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: "sweep=yes"}))
	for range 35 {
		_, err = operator.Resource(idle).Update(ctx, idle, metav1.UpdateOptions{})
		require.NoError(t, err)
	}

	pod := jo.Create("{apiVersion: v1, kind: Pod, metadata: {name: evicted, namespace: shop}, spec: " +
		"{nodeName: none, containers: [{name: main, image: none}]}}")
	eviction := &unstructured.Unstructured{
		Object: map[string]any{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": map[string]any{"name": "evicted"}},
	}
	_, err = jo.Resource(pod).Create(ctx, eviction, metav1.CreateOptions{}, "eviction")
	require.NoError(t, err)
	time.Sleep(300 * time.Millisecond)
	require.NoError(t, plane.As(t, "kubelet").Resource(pod).Delete(ctx, "evicted", *metav1.NewDeleteOptions(0)))
	jo.Create("{apiVersion: v1, kind: Secret, metadata: {name: last, namespace: shop}, stringData: {motto: lilac-walrus}}")
}

// atLevel takes out the bodies that a lower level leaves out.
func atLevel(t *testing.T, log, level string) string {
	var lower strings.Builder
	for line := range strings.Lines(log) {
		var entry map[string]any
		require.NoError(t, json.Unmarshal([]byte(line), &entry))
		for _, body := range map[string][]string{"Metadata": {"requestObject", "responseObject"}, "Request": {"responseObject"}}[level] {
			delete(entry, body)
		}
		entry["level"] = level
		require.NoError(t, json.NewEncoder(&lower).Encode(entry))
	}
	return lower.String()
}

func TestARealAuditLogAtEveryLevel(t *testing.T) {
	path := t.TempDir() + "/audit.log"
	plane := controlplane.Start(t, controlplane.Options{
		APIServerFlags: []string{controlplane.Anonymous, "--audit-policy-file=" + save(t, policy, 0), "--audit-log-path=" + path},
	})
	plane.As(t, "admin").InstallCRD("example.com", "FancyWidget", controlplane.Namespaced)
	up := binary.Start(t, "up", "--kubeconfig", plane.Kubeconfig, "--cluster", "hub", "--include", "fancywidgets,pods,secrets")
	up.AwaitReady()
	act(t, plane)
	require.Eventually(t, func() bool {
		return rows(t, "SELECT countIf(op = 'delete'), uniqExact(kind) FROM changes")[0] == "4,3"
	}, time.Minute, 200*time.Millisecond)
	up.Stop()
	const versions = "SELECT kind, name, op, " +
		"resource_version FROM changes WHERE kind != 'ServiceAccount' AND kind != 'Namespace' ORDER BY ALL"
	watched := rows(t, versions)
	recording := save(t, binary.Output(t, "export"), 0)
	log, err := os.ReadFile(path)
	require.NoError(t, err)

	const loops = "SELECT cause, name FROM findings"
	for _, level := range []string{"Metadata", "Request", "RequestResponse"} {
		t.Run(level, func(t *testing.T) {
			binary.Start(t, "serve").AwaitReady()
			load(t, save(t, atLevel(t, string(log), level), 0))
			assert.Equal(t, []string{"no-op-writes,idle"}, rows(t, loops))
			assertSays(t, "fancywidget/idle", "HOT LOOP")
			assertSays(t, "fancywidgets/held", "Refused", "422", map[string]string{
				"Metadata": "or the delete was a dry run", "Request": "HELD for at least",
				"RequestResponse": "(kubectl) removed example.com/b",
			}[level])
			assertSays(t, "pod/evicted", "(kubectl)")
			if level == "RequestResponse" {
				assert.Equal(t, []string{"4,0"}, rows(t, "SELECT count(), countIf(state != 'gone' OR deleted_by = '') FROM deletions"))
			}

			load(t, recording)
			assert.Equal(t, []string{"no-op-writes,idle"}, rows(t, loops))
			assertSays(t, "fancywidget/idle", "HOT LOOP")
			assert.Equal(t, watched, rows(t, versions))
			assert.Equal(t, []string{"4"}, rows(t, "SELECT countIf(op = 'delete' AND actor_source = 'audit') FROM changes"))
			assert.Equal(t, []string{"4,0"}, rows(t, "SELECT count(), countIf(state != 'gone' OR deleted_by = '') FROM deletions"))
			assertSays(t, "fancywidget/held", "(kubectl) deleted it", "(operator) removed example.com/a", "removed example.com/b")
			assertSays(t, "pod/evicted", "(kubectl) deleted it", "(kubelet) ended the deletion")
			assertSays(t, "fancywidget/swept", "deleted by admin (kubectl)")
			exported := binary.Output(t, "export")
			assert.NotContains(t, exported, "lilac-walrus")
			assert.NotContains(t, exported, "bGlsYWMtd2FscnVz")
		})
	}
}
