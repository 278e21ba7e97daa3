package live

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetline/fleetline/ingest/object/tree/treetest"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

func TestAQuietClusterIsOneUnbrokenSpan(t *testing.T) {
	onBothEtcds(t, func(t *testing.T, plane *controlplane.Plane) {
		readOnly := intercept(plane.Admin, func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
			assert.Equal(t, http.MethodGet, request.Method)
			return next.RoundTrip(request)
		})
		began := time.Now()
		r := recordKinds(t, readOnly)
		opening := r.spans()
		t.Logf("ready after %s, with %d kinds and %d spans", time.Since(began), len(r.lastSpan().Watched), len(opening))
		assert.Subset(t, r.lastSpan().Watched,
			[]string{"Pod", "Event", "Secret", "Deployment.apps", "CustomResourceDefinition.apiextensions.k8s.io"})
		assert.Empty(t, r.lastSpan().Unwatched)
		assert.Contains(t, r.all().Kinds,
			record.KindNames{Group: "apps", Kind: "Deployment", Plural: "deployments", ShortNames: []string{"deploy"}})

		// Long enough for a watch that the old etcd cannot serve to be refused.
		beats := len(r.all().Coverage) + 20
		r.await("heartbeats", func() bool { return len(r.all().Coverage) >= beats })
		assert.Len(t, r.spans(), len(opening))
		assert.False(t, r.all().Coverage[beats-1].HasKinds(), "a heartbeat does not repeat the kinds")

		r.stop()
		last := r.all().Coverage[len(r.all().Coverage)-1]
		assert.Equal(t, r.lastSpan(), last, "the span is closed with its full record")
		assert.Zero(t, last.ClockOffsetMillis)
		system := slices.IndexFunc(r.all().Changes, func(c record.Change) bool { return c.IsNamespace() && c.Name == "kube-system" })
		assert.Equal(t, r.all().Changes[system].UID, last.ClusterUID)
	})
}

func TestReadinessDoesNotWaitForAHeartbeat(t *testing.T) {
	config := testConfig(t, oldEtcd.Plane(t).Admin, Rules{})
	config.Heartbeat = time.Hour
	r := start(t, config)
	assert.Contains(t, r.lastSpan().Watched, "Pod")
	assert.Empty(t, r.lastSpan().Unwatched)
}

func TestAnObjectsWholeLife(t *testing.T) {
	t.Parallel()
	onBothEtcds(t, func(t *testing.T, plane *controlplane.Plane) {
		user, first, second := plane.As(t, "user"), plane.As(t, "first"), plane.As(t, "second")
		user.InstallCRD("life.example.com", "Widget", controlplane.Namespaced)
		r := recordKinds(t, plane.Admin, "widgets.life.example.com")

		widget := user.Create(
			`{apiVersion: life.example.com/v1, kind: Widget, metadata: {name: w, namespace: default}, spec: {size: 9007199254740993}}`)
		held := []*controlplane.Object{
			widget,
			first.Patch(widget, `metadata: {finalizers: [example.com/first]}`),
			second.Patch(widget, `metadata: {finalizers: [example.com/first, example.com/second]}`),
			first.PatchStatus(widget, `status: {zones: [a, b], checked: "2026-03-02T10:00:00Z"}`),
			first.PatchStatus(widget, `status: {checked: "2026-03-02T10:00:01Z"}`),
			second.PatchStatus(widget, `status: {zones: [b, a]}`),
			second.Patch(widget, `spec: {size: 2}`),
			user.Patch(widget, `spec: {size: null}`),
		}
		user.Patch(widget, `spec: {}`)
		user.Delete(widget)
		user.Delete(widget)
		held = append(held, user.Get(widget), user.Patch(widget, `metadata: {finalizers: [example.com/second]}`))
		user.Patch(widget, `metadata: {finalizers: null}`)

		changes := r.awaitChanges(widget, len(held)+1)
		var got []string
		for i, line := range story(changes) {
			c := changes[i]
			got = append(got, fmt.Sprintf("%s %s +%s -%s", line, c.Class, c.FinalizersAdded, c.FinalizersRemoved))
		}
		require.Equal(t, []string{
			"create by user  +[] -[]",
			"update by first metadata +[example.com/first] -[]",
			"update by second metadata +[example.com/second] -[]",
			"update by first status +[] -[]",
			"update by first timestamp-only +[] -[]",
			"update by second order-only +[] -[]",
			"update by second spec +[] -[]",
			"update by unknown spec +[] -[]",
			"update by unknown metadata +[] -[]",
			"update by unknown metadata +[] -[example.com/first]",
			"delete by unknown metadata +[] -[example.com/second]",
		}, got)
		assert.Equal(t, []string{"first", "second"}, changes[8].FinalizerManagers)
		assert.Equal(t, record.Exact, changes[10].Precision)
		for i, rebuilt := range treetest.Rebuild(t, changes[:len(held)]) {
			assert.Equal(t, treetest.JSON(t, held[i].Object), treetest.JSON(t, rebuilt))
		}
	})
}

func TestRapidUpdatesAreAllRecorded(t *testing.T) {
	t.Parallel()
	plane := oldEtcd.Plane(t)
	r, client := recordKinds(t, plane.Admin, "configmaps"), plane.As(t, "writer")
	object := client.Create(configMap("rapid"))
	written := []string{object.GetResourceVersion()}
	for i := range 300 {
		written = append(written, client.Patch(object, fmt.Sprintf(`data: {step: "%d"}`, i)).GetResourceVersion())
	}
	var recorded []string
	for _, c := range r.awaitChanges(object, len(written)) {
		recorded = append(recorded, c.ResourceVersion)
		assert.Equal(t, "writer", c.Actor)
	}
	assert.Equal(t, written, recorded)
}

func TestWhatTheGarbageCollectorDoesIsBlamedOnNobody(t *testing.T) {
	t.Parallel()
	plane := oldEtcd.Plane(t)
	r, client := recordKinds(t, plane.Admin, "configmaps"), plane.As(t, "user")
	for policy, finalizer := range map[metav1.DeletionPropagation]string{
		metav1.DeletePropagationForeground: "foregroundDeletion", metav1.DeletePropagationOrphan: "orphan",
	} {
		owner := client.Create(configMap("owner"))
		child := client.Create(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {generateName: child-, namespace: default,
			ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: %s, uid: %s, blockOwnerDeletion: true}]}}`,
			owner.GetName(), owner.GetUID()))
		client.Delete(owner, policy)

		owners, children := r.awaitChanges(owner, 3), r.awaitChanges(child, 2)
		assert.Equal(t, []string{"update by unknown", "delete by unknown"}, story(owners[1:]))
		assert.Equal(t, []string{finalizer}, owners[1].FinalizersAdded)
		assert.Equal(t, []string{finalizer}, owners[2].FinalizersRemoved)
		assert.Equal(t, string(owner.GetUID()), children[0].Owners[0].UID)
		assert.Empty(t, children[1].Actor)
		assert.Equal(t, policy == metav1.DeletePropagationOrphan, children[1].Touches("metadata.ownerReferences"))
	}
}

func TestAPodKeepsItsFirstGracePeriod(t *testing.T) {
	t.Parallel()
	plane := modernEtcd.Plane(t)
	r, client := recordKinds(t, plane.Admin, "pods"), plane.As(t, "user")
	pod := client.Create(`{apiVersion: v1, kind: Pod, metadata: {generateName: bound-, namespace: ` +
		`default}, spec: {nodeName: node, containers: [{name: app, image: app}]}}`)
	client.Delete(pod)
	require.NoError(t, client.Resource(pod).Delete(t.Context(), pod.GetName(), *metav1.NewDeleteOptions(0)))

	changes := r.awaitChanges(pod, 4)
	assert.Equal(t, []string{"create by user", "update by unknown", "update by unknown", "delete by unknown"}, story(changes))
	assert.Equal(t, int64(30), changes[1].GraceSeconds)
	assert.True(t, changes[2].DeletionTimestamp.Before(changes[1].DeletionTimestamp))
	assert.True(t, changes[2].Milestone() && !changes[2].Class.Meaningless())
}

func TestAnEventIsRecordedOnceAndItsExpiryNotAtAll(t *testing.T) {
	t.Parallel()
	plane := modernEtcd.Plane(t)
	r, client := recordKinds(t, plane.Admin, "event*"), plane.As(t, "operator")
	const manifest = `{apiVersion: events.k8s.io/v1, kind: Event, metadata: {generateName: e-, namespace: default},
		type: Warning, reason: Failed, action: Sync, note: no room, regarding: {kind: Pod, namespace: default, name: web},
		reportingController: operator, reportingInstance: one, eventTime: "2026-03-02T10:00:00.250000Z"}`
	event := client.Create(manifest)
	client.Patch(event, `series: {count: 2, lastObservedTime: "2026-03-02T10:00:05.500000Z"}`)
	client.WaitGone(event)
	marker := client.Create(manifest)
	r.await("the next Event", func() bool {
		return slices.ContainsFunc(r.all().Events, func(e record.Event) bool { return e.Name == marker.GetName() })
	})

	var got []string
	for _, e := range r.all().Events {
		if e.Name == event.GetName() {
			got = append(got, fmt.Sprint(e.Regarding, " ", e.Reporter, " ", e.Message, " ", e.Count, e.Last.Format(" 05.00")))
		}
	}
	assert.Equal(t, []string{"Pod default/web operator no room 1 00.25", "Pod default/web operator no room 2 05.50"}, got)
	assert.Empty(t, r.all().Changes)
	assert.Equal(t, []string{"Event"}, r.lastSpan().Watched)
}

func TestASecretsValueIsInNoRecord(t *testing.T) {
	t.Parallel()
	plane := modernEtcd.Plane(t)
	client := plane.As(t, "user")
	const value = "planted-in-three-places"
	secret := `{apiVersion: v1, kind: Secret, stringData: {pin: ` + value + `}, metadata: {generateName: s-, namespace: default,
		annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"stringData":{"pin":"` + value + `"}}'}}}`
	// A list's items do not say their kind, which the rules depend on.
	listed := client.Create(secret)
	r := recordKinds(t, plane.Admin, "secrets", "pods")
	r.awaitChanges(listed, 1)
	r.awaitChanges(client.Create(secret), 1)
	r.awaitChanges(client.Create(`{apiVersion: v1, kind: Pod, metadata: {generateName: p-, namespace: default},
		spec: {containers: [{name: app, image: app, env: [{name: PIN, value: `+value+`}]}]}}`), 1)

	text := treetest.JSON(t, r.all())
	assert.NotContains(t, text, value)
	assert.NotContains(t, text, base64.StdEncoding.EncodeToString([]byte(value)))
}

func TestTimesAreOnTheServersClock(t *testing.T) {
	t.Parallel()
	plane := modernEtcd.Plane(t)
	const ahead = time.Hour
	r := recordKinds(t, intercept(plane.Admin, func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
		response, err := next.RoundTrip(request)
		if err == nil {
			response.Header.Set("Date", time.Now().Add(ahead).UTC().Format(http.TimeFormat))
		}
		return response, err
	}), "configmaps")
	client := plane.As(t, "user")
	object := client.Create(configMap("clock"))
	client.Delete(object)

	assert.WithinDuration(t, time.Now().Add(ahead), r.awaitChanges(object, 2)[1].Time, patience)
	assert.WithinDuration(t, time.Now().Add(ahead), r.lastSpan().Until, patience)
	assert.InDelta(t, ahead.Milliseconds(), r.lastSpan().ClockOffsetMillis, float64(patience.Milliseconds()))
	assert.Len(t, r.awaitCoverage("ConfigMap"), 1)
}
