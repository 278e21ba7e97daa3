// Package live runs the built programs on real control planes.
package live

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

var anonymous = []string{controlplane.Anonymous}

func TestMain(m *testing.M) { storetest.Run(m) }

func eventually(t testing.TB, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, 90*time.Second, 50*time.Millisecond)
}

func create(client *controlplane.Client, apiVersion, kind, metadata string, rest ...any) *controlplane.Object {
	return client.Create(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {%s}, %s}", apiVersion, kind, metadata, fmt.Sprint(rest...)))
}

func setFinalizers(client *controlplane.Client, object *controlplane.Object, list string) {
	client.Patch(object, "metadata: {finalizers: ["+list+"]}")
}

func ownedBy(owner *controlplane.Object) string {
	return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %q}]",
		owner.GetAPIVersion(), owner.GetKind(), owner.GetName(), owner.GetUID())
}
