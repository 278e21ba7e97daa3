package live

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/tests/support/controlplane"
	"github.com/fleetline/fleetline/tests/support/link"
)

// startPatiently runs a watcher that may never be ready.
func startPatiently(t *testing.T, config *rest.Config, rules Rules) *recorder {
	watcher, err := New(testConfig(t, config, rules))
	require.NoError(t, err)
	return run(t, watcher)
}

func run(t *testing.T, watcher *Watcher) *recorder {
	r := &recorder{Watcher: watcher, t: t, notes: map[string][]byte{}}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { watcher.Run(ctx, r) })
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	return r
}

func (r *recorder) awaitFailure(beginning string) (last record.Failure) {
	r.t.Helper()
	r.await("the report: "+beginning, func() bool {
		if failures := r.all().Failures; len(failures) > 0 {
			last = failures[len(failures)-1]
		}
		message, _ := r.Failure()
		return strings.HasPrefix(last.Message, "The shipper cannot watch "+beginning) && message == last.Message
	})
	return last
}

// awaitRecovery waits for what ends the warning in the store: coverage that is newer than the last report.
func (r *recorder) awaitRecovery() {
	r.t.Helper()
	r.await("recovery", func() bool {
		failures := r.all().Failures
		message, _ := r.Failure()
		return message == "" && r.lastSpan().Until.After(failures[len(failures)-1].Until)
	})
}

func TestAFailureFromTheStartIsReportedWithItsCause(t *testing.T) {
	t.Parallel()
	plane := oldEtcd.Plane(t)
	l, down := link.ToCluster(t, plane.Admin)
	l.Cut()
	plugin := &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", Command: "false", InteractiveMode: api.NeverExecInteractiveMode,
	}
	for name, c := range map[string]struct {
		spoil func(*rest.Config)
		want  string
	}{
		"wrong token": {func(c *rest.Config) {
			c.BearerToken = "expired"
		}, "the API server refuses the shipper's credentials (401). Renew"},
		"no credentials": {func(c *rest.Config) { c.BearerToken = "" }, "the API server forbids it (403)"},
		"unreachable":    {func(c *rest.Config) { c.Host = down.Host }, "the API server cannot be reached"},
		"another CA": {func(c *rest.Config) {
			c.CAData = modernEtcd.Plane(t).Admin.CAData
		}, "the API server's certificate is not trusted"},
		"exec plugin": {func(c *rest.Config) { c.BearerToken, c.ExecProvider = "", plugin }, "the kubeconfig's exec plugin fails"},
		"expired certificate": {func(c *rest.Config) {
			c.Wrap(func(http.RoundTripper) http.RoundTripper {
				later, err := rest.TLSConfigFor(plane.Admin)
				require.NoError(t, err)
				later.Time = func() time.Time { return time.Now().AddDate(5, 0, 0) }
				return &http.Transport{TLSClientConfig: later}
			})
		}, "the API server's certificate has expired"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := rest.CopyConfig(plane.Admin)
			c.spoil(config)
			r := startPatiently(t, config, Rules{Include: []string{"configmaps"}})
			r.awaitFailure("the cluster: " + c.want)
			assert.Empty(t, r.all().Coverage)
		})
	}
}

func TestAnExecPluginThatHangsIsReported(t *testing.T) {
	t.Parallel()
	release := filepath.Join(t.TempDir(), "release")
	config := rest.CopyConfig(oldEtcd.Plane(t).Admin)
	config.BearerToken, config.ExecProvider = "", &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: api.NeverExecInteractiveMode,
		Command: "sh", Args: []string{"-c", `until test -e "$0" || ! test -d "$1"; do sleep 0.1; done`, release, filepath.Dir(release)},
	}
	watcher, err := New(testConfig(t, config, Rules{}))
	require.NoError(t, err)
	watcher.api.overdue = heartbeat
	require.ErrorContains(t, watcher.Check(t.Context()), "exec plugin")
	r := run(t, watcher)
	defer func() { assert.NoError(t, os.WriteFile(release, nil, 0o600)) }()
	r.awaitFailure("the cluster: requests get no answer")
}

func TestAnAPIServerThatGoesAwayIsReportedUntilItIsBack(t *testing.T) {
	t.Parallel()
	l, config := link.ToCluster(t, oldEtcd.Plane(t).Admin)
	r := recordKinds(t, config, "configmaps")
	l.Cut()
	r.awaitFailure("the cluster: the API server cannot be reached")
	l.Mend()
	r.awaitRecovery()
}

func TestOneKindThatFailsIsNamedWithoutTheServersWords(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	config := intercept(oldEtcd.Plane(t).Admin, func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
		if mended.Load() || !strings.HasSuffix(request.URL.Path, "/secrets") {
			return next.RoundTrip(request)
		}
		body := io.NopCloser(strings.NewReader("cannot convert {password: hunter2}"))
		return &http.Response{StatusCode: http.StatusInternalServerError, Body: body, Header: http.Header{}, Request: request}, nil
	})
	r := recordKinds(t, config, "configmaps", "secrets")
	const cause = "the API server answers with an error (500 Internal Server Error)"
	assert.NotContains(t, r.awaitFailure("Secret: "+cause).Message, "hunter2")
	r.awaitUnwatched("Secret", reconnecting+": "+cause)
	assert.Len(t, r.awaitCoverage("ConfigMap"), 1, "the other kinds go on")
	_, total := r.Failure()
	assert.False(t, total)
	mended.Store(true)
	r.awaitRecovery()
}

func TestAForbiddenKindIsAFailureIfItWasWatchedOrAskedFor(t *testing.T) {
	t.Parallel()
	plane := controlplane.Start(t, controlplane.Options{})
	asked := startPatiently(t, plane.Limited, Rules{Include: []string{"configmaps", "secrets", "pods"}, Exclude: []string{"pods"}})
	l, config := link.ToCluster(t, plane.Limited)
	unasked := startPatiently(t, config, Rules{Exclude: []string{"*.*"}})
	asked.awaitFailure("ConfigMap, Secret: the API server forbids it (403)")
	// It may watch nothing at all. Its first report can come before every kind has been refused.
	unasked.await("a report of many kinds", func() bool {
		return slices.ContainsFunc(unasked.all().Failures, func(f record.Failure) bool {
			return strings.Contains(f.Message, " more: the API server forbids it (403)")
		})
	})

	admin := plane.As(t, "admin")
	allow := func(resources string) {
		admin.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader},
			rules: [{apiGroups: [""], resources: [` + resources + `], verbs: [list, watch]}]}`)
	}
	allow("configmaps, services")
	admin.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: reader},
		roleRef: {kind: ClusterRole, name: reader}, subjects: [{kind: User, name: ` + controlplane.LimitedUser + `}]}`)
	asked.awaitFailure("Secret: the API server forbids it (403)")
	unasked.awaitCoverage("Service")
	unasked.awaitRecovery()

	allow("configmaps, secrets")
	asked.awaitRecovery()
	l.Cut()
	l.Mend()
	unasked.awaitFailure("Service: the API server forbids it (403)")
}

func TestASilentGroupIsAFailureOnlyIfItIsWanted(t *testing.T) {
	t.Parallel()
	plane := modernEtcd.Plane(t)
	client := plane.As(t, "user")
	// Its Service does not exist, so the API server dials nothing.
	service := client.Create(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.silent.example.org},
		spec: {group: silent.example.org, version: v1, groupPriorityMinimum: 100, versionPriority: 100,
		insecureSkipTLSVerify: true, service: {namespace: default, name: absent}}}`)
	unwanted := recordKinds(t, plane.Admin, "configmaps", "apiservices")
	wanted := recordKinds(t, plane.Admin, "apiservices", "*.example.org")
	wanted.awaitFailure("*.silent.example.org: the API does not answer")
	client.Delete(service)
	wanted.awaitRecovery()
	assert.Empty(t, unwanted.all().Failures)
}

func TestAKindThatIsNoLongerServedIsNoFailure(t *testing.T) {
	t.Parallel()
	plane := modernEtcd.Plane(t)
	client := plane.As(t, "user")
	crd := client.InstallCRD("gone.example.net", "Gadget", controlplane.Namespaced)
	r := recordKinds(t, plane.Admin, "*.gone.example.net")
	client.Delete(crd)
	r.awaitUnwatched("Gadget.gone.example.net", notServed)
	later := r.api.now().Add(3 * lastingHeartbeats * heartbeat)
	r.await("heartbeats", func() bool { return r.lastSpan().Until.After(later) })
	assert.Empty(t, r.all().Failures)
}
