package live

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetline/fleetline/queries/answer/why"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

// TestTheAdviceWorks has Kubernetes itself stall deletions, and then runs the commands that `why` prints.
func TestTheAdviceWorks(t *testing.T) {
	plane := controlplane.Start(t, controlplane.Options{ControllerManager: true})
	kubeconfig, err := clientcmd.LoadFromFile(plane.Kubeconfig)
	require.NoError(t, err)
	// The cluster has its context's name, which must not be enough to make an unchanged command act.
	context := kubeconfig.CurrentContext
	binary.Start(t, "up", "--kubeconfig", plane.Kubeconfig, "--context", context+"="+context, "--stall-after", "2s").AwaitReady()
	admin := plane.As(t, "kubectl")

	advice := func(name, cause, begins string) (command string) {
		eventually(t, func(c *assert.CollectT) {
			require.Zero(c, binary.Run(t, "why", name).Status)
			story := binary.JSON[why.Story](t, "why", name)
			at := slices.IndexFunc(story.Findings, func(f finding.Finding) bool { return f.ID == story.FindingID })
			require.GreaterOrEqual(c, at, 0, story.Verdict)
			require.Equal(c, cause+" observed", story.Findings[at].Cause+" "+string(story.Findings[at].Confidence), story.Verdict)
			for _, step := range story.NextSteps {
				if _, text := wording.CutCommand(step); strings.HasPrefix(text, begins) {
					command = text
				}
			}
			require.NotEmpty(c, command, story.NextSteps)
		})
		return command
	}
	paste := func(command string) error {
		shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", command)
		shell.Env = []string{
			"KUBECONFIG=" + plane.Kubeconfig, "HOME=" + t.TempDir(), "PATH=" + filepath.Dir(controlplane.Binary(t, "kubectl")),
		}
		if out, err := shell.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w", out, err)
		}
		return nil
	}

	run := func(command string) error {
		return paste(strings.Replace(command, "'<context of "+context+">'", context, 1))
	}

	// The name has what a shell would act on. The patch must not touch a later object under it.
	const oddName = `it's $HOME; "x"`
	makeRole := func() *controlplane.Object {
		role := create(admin, "rbac.authorization.k8s.io/v1", "ClusterRole",
			fmt.Sprintf("name: %q, finalizers: [example.com/audit, example.com/bill]", oddName))
		admin.Delete(role)
		return role
	}
	role := makeRole()
	patch := advice("clusterrole/"+oddName, "finalizer-pending", "kubectl patch")
	require.ErrorContains(t, paste(patch), "<context of "+context+">")
	require.Len(t, admin.Get(role).GetFinalizers(), 2)
	require.NoError(t, run(patch))
	admin.WaitGone(role)
	role = makeRole()
	require.Error(t, run(patch))
	assert.NotEmpty(t, admin.Get(role).GetFinalizers())

	claim := create(admin, "v1", "PersistentVolumeClaim", "name: disk, namespace: default",
		"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
	create(admin, "v1", "Node", "name: rack")
	for _, name := range []string{"export", "backup"} {
		pod := create(admin, "v1", "Pod", "name: "+name+", namespace: default",
			"spec: {nodeName: rack, restartPolicy: Never, containers: [{name: c, image: none}], "+
				"volumes: [{name: v, persistentVolumeClaim: {claimName: disk}}]}")
		admin.PatchStatus(pod, "status: {phase: Succeeded}")
	}
	admin.Delete(claim)
	require.NoError(t, run(advice("pvc/disk", "volume-in-use", "kubectl delete")))
	admin.WaitGone(claim)

	// Neither Service below exists, so the API server has nothing to call.
	namespace := create(admin, "v1", "Namespace", "name: guarded")
	content := create(admin, "v1", "ConfigMap", "name: settings, namespace: guarded")
	create(admin, "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "name: gate", `webhooks: [{name: gate.example.com,
		admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: default, name: gate}},
		rules: [{operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}]}]`)
	eventually(t, func(c *assert.CollectT) {
		assert.ErrorContains(c, run("kubectl delete configmap/settings -n guarded --dry-run=server"), "webhook")
	})
	admin.Delete(namespace)
	command := advice("ns/guarded", "webhook-failing", "kubectl delete")
	assert.Nil(t, admin.Get(content).GetDeletionTimestamp())
	require.NoError(t, run(command))
	admin.WaitGone(namespace)

	namespace = create(admin, "v1", "Namespace", "name: empty")
	create(admin, "apiregistration.k8s.io/v1", "APIService", "name: v1beta1.gauges.example.com",
		"spec: {group: gauges.example.com, version: v1beta1, groupPriorityMinimum: 100, versionPriority: "+
			"100, service: {namespace: default, name: gauges}}")
	eventually(t, func(c *assert.CollectT) {
		_, _, err := discovery.NewDiscoveryClientForConfigOrDie(plane.Admin).ServerGroupsAndResources()
		assert.ErrorContains(c, err, "gauges.example.com")
	})
	admin.Delete(namespace)
	require.NoError(t, run(advice("ns/empty", "api-unavailable", "kubectl delete")))
	admin.WaitGone(namespace)
}
