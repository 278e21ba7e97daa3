package live

import (
	"fmt"
	"testing"
	"time"

	"github.com/fleetline/fleetline/tests/support/controlplane"
)

const example = "example.com/v1"

// scenario holds what happens at each beat. The example.com controllers are played here; Kubernetes' own are real.
type scenario map[int][]func()

const lastBeat = 85

func (s scenario) at(beat int, action func()) { s[beat] = append(s[beat], action) }

func (s scenario) play(beat time.Duration) {
	for i := range lastBeat + 1 {
		for _, action := range s[i] {
			action()
		}
		time.Sleep(beat)
	}
}

// twoFinalizers is a healthy deletion.
func (s scenario) twoFinalizers(t testing.TB, plane *controlplane.Plane) {
	admin, billing, backup := plane.As(t, "kubectl"), plane.As(t, "billing-controller"), plane.As(t, "backup-controller")
	create(admin, "v1", "Namespace", "name: shop")
	database := create(admin, example, "Database", "name: orders, namespace: shop", "spec: {size: 20Gi}")
	setFinalizers(billing, database, "example.com/final-invoice")
	setFinalizers(backup, database, "example.com/final-invoice, example.com/last-backup")
	s.at(2, func() { admin.Delete(database) })
	s.at(5, func() { setFinalizers(billing, database, "example.com/last-backup") })
	s.at(11, func() { setFinalizers(backup, database, "") })
}

// slowDetach is a cluster that waits for a ManifestWork, while a controller brings back what was deleted for it.
func (s scenario) slowDetach(t testing.TB, plane *controlplane.Plane) {
	admin, importer, work := plane.As(t, "kubectl"), plane.As(t, "import-controller"), plane.As(t, "work-agent")
	create(admin, "v1", "Namespace", "name: store-17")
	cluster := create(admin, example, "ManagedCluster", "name: store-17", "spec: {accepted: true}")
	setFinalizers(importer, cluster, "example.com/detach")
	agent := create(importer, example, "ManifestWork", "name: agent, namespace: store-17, "+ownedBy(cluster))
	setFinalizers(work, agent, "example.com/drain")
	makeSecret := func() *controlplane.Object {
		return create(importer, "v1", "Secret", "name: import, namespace: store-17, "+ownedBy(cluster),
			"stringData: {token: not-a-real-token}")
	}
	makeRole := func() *controlplane.Object {
		return create(importer, "rbac.authorization.k8s.io/v1", "ClusterRole",
			"name: store-17-bootstrap, labels: {example.com/cluster: store-17}")
	}
	secret, role := makeSecret(), makeRole()
	s.at(4, func() { admin.Delete(cluster) })
	s.at(5, func() { importer.Delete(agent); importer.Delete(secret); importer.Delete(role) })
	s.at(7, func() { secret = makeSecret() })
	s.at(78, func() { setFinalizers(importer, agent, "") })
	s.at(79, func() { setFinalizers(importer, cluster, "") })
	s.at(82, func() { makeRole() })
}

// stuckNamespace is content whose controller never lets go. It is still stuck at the end.
func (s scenario) stuckNamespace(t testing.TB, plane *controlplane.Plane) {
	admin, operator := plane.As(t, "kubectl"), plane.As(t, "database-operator")
	namespace := create(admin, "v1", "Namespace", "name: analytics")
	for _, name := range []string{"events", "sessions"} {
		setFinalizers(operator, create(admin, example, "Database", "namespace: analytics, name: "+name, "spec: {size: 5Gi}"),
			"example.com/deprovision")
	}
	s.at(0, func() { admin.Delete(namespace) })
}

// statusLoop writes three objects at one rate. One only moves a timestamp, one makes progress, and one is a Lease.
func (s scenario) statusLoop(t testing.TB, plane *controlplane.Plane) {
	admin, installer := plane.As(t, "kubectl"), plane.As(t, "install-controller")
	create(admin, "v1", "Namespace", "name: operators")
	looping := create(admin, example, "Installation", "name: storage, namespace: operators", "spec: {version: 4.6.2}")
	progressing := create(admin, example, "Installation", "name: logging, namespace: operators", "spec: {version: 5.1.0}")
	lease := create(installer, "coordination.k8s.io/v1", "Lease", "name: install-controller, namespace: operators",
		"spec: {leaseDurationSeconds: 15}")
	step := 0
	for beat := 20; beat <= lastBeat; beat++ {
		s.at(beat, func() {
			step++
			now := time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")
			installer.PatchStatus(looping, fmt.Sprintf("status: {phase: Succeeded, lastUpdateTime: %q}", now))
			installer.PatchStatus(progressing, fmt.Sprintf("status: {phase: Installing, step: %d, lastUpdateTime: %q}", step, now))
			installer.Patch(lease, fmt.Sprintf("spec: {renewTime: %q}", now))
		})
	}
}
