package live

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

const planted = `
apiVersion: v1
kind: Secret
metadata: {name: planted-data, namespace: default}
data: {motto: %[2]s}
---
apiVersion: v1
kind: Secret
metadata: {name: planted-text, namespace: default}
stringData: {motto: %[1]s}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: planted-env, namespace: default}
spec:
  selector: {matchLabels: {app: planted}}
  template:
    metadata: {labels: {app: planted}}
    spec:
      initContainers: [{name: first, image: none, env: [{name: MOTTO, value: %[1]s}]}]
      containers: [{name: main, image: none, env: [{name: MOTTO, value: %[1]s}]}]
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata: {name: planted-work, namespace: default}
spec:
  workload:
    manifests:
    - {apiVersion: v1, kind: Secret, metadata: {name: a}, data: {motto: %[2]s}}
    - {apiVersion: v1, kind: Secret, metadata: {name: b}, stringData: {motto: %[1]s}}
    - {apiVersion: v1, kind: Pod, metadata: {name: c}, spec: {containers: [{name: main, env: [{name: MOTTO, value: %[1]s}]}]}}
`

func TestSecretValuesGoNowhere(t *testing.T) {
	plane := controlplane.Start(t, controlplane.Options{ControllerManager: true})
	admin := plane.As(t, "admin")
	admin.InstallCRD("work.open-cluster-management.io", "ManifestWork", controlplane.Namespaced)
	var secrets []string
	// kubectl apply is what writes the last-applied annotation.
	kubectl := func(verb, value string) string {
		secrets = append(secrets, value, base64.StdEncoding.EncodeToString([]byte(value)))
		command := exec.Command(controlplane.Binary(t, "kubectl"),
			append(strings.Fields(verb), "--kubeconfig", plane.Kubeconfig, "--cache-dir", t.TempDir(), "-f", "-")...)
		command.Stdin, command.Stderr = strings.NewReader(fmt.Sprintf(planted, value, secrets[len(secrets)-1])), os.Stderr
		output, err := command.Output()
		require.NoError(t, err)
		return string(output)
	}

	// The first value is listed, and the second arrives on the watch, as a patch.
	onServer := kubectl("apply -o yaml", "lilac-walrus-first")
	require.Contains(t, onServer, "last-applied-configuration")
	p := startPipeline(t)
	shipper := p.ship(t, plane, "--log-level", "debug")
	kubectl("apply", "lilac-walrus-second")
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, []string{"2"}, storetest.Rows(t, p.db, "SELECT uniqExact(uid) FROM changes WHERE kind = 'Pod'"),
			"each template's Pod")
	})
	kubectl("delete", "lilac-walrus-second")
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, []string{"4"},
			storetest.Rows(t, p.db, "SELECT count() FROM deletions WHERE name LIKE 'planted-%' AND kind NOT IN ('Pod', 'ReplicaSet')"))
	})
	log := shipper.Stop().Stderr
	places := p.contents(t)
	places["the shipper's log"] = log

	for place, text := range places {
		for _, secret := range secrets {
			assert.False(t, strings.Contains(text, secret), "%q is in %s", secret, place)
		}
		if place != "the shipper's log" {
			assert.True(t, strings.Contains(text, "planted-work") && strings.Contains(text, "MOTTO"), "%s lacks the objects", place)
		}
	}
	assert.Equal(t, []string{"true"},
		storetest.Rows(t, p.db, "SELECT toBool(has(paths, 'data.motto')) FROM changes WHERE name = 'planted-data' AND op = 'update'"),
		"a changed value still shows")
}
