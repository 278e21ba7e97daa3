package live

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/fleetline/fleetline/tests/support/link"
)

func TestConnectSaysWhatToDo(t *testing.T) {
	t.Parallel()
	plane := oldEtcd.Plane(t)
	l, down := link.ToCluster(t, plane.Admin)
	l.Cut()
	website := httptest.NewServer(http.NotFoundHandler())
	defer website.Close()
	for name, c := range map[string]struct {
		spoil func(*rest.Config)
		want  string
	}{
		"unreachable":    {func(c *rest.Config) { c.Host = down.Host }, "cannot reach the API server at " + down.Host},
		"not Kubernetes": {func(c *rest.Config) { c.Host = website.URL }, "check that `kubectl version` works"},
		"wrong token":    {func(c *rest.Config) { c.BearerToken = "expired" }, "refuses the kubeconfig's credentials"},
		"no credentials": {func(c *rest.Config) { c.BearerToken = "" }, "refuses the kubeconfig's credentials"},
		"another plane's CA": {func(c *rest.Config) {
			c.CAData = modernEtcd.Plane(t).Admin.CAData
		}, "a certificate that the kubeconfig does not trust"},
		"a CA that is none": {func(c *rest.Config) { c.CAData = []byte("text") }, "the kubeconfig cannot be used"},
	} {
		t.Run(name, func(t *testing.T) {
			config := rest.CopyConfig(plane.Admin)
			c.spoil(config)
			_, err := connect(t.Context(), testConfig(t, config, Rules{}))
			require.ErrorContains(t, err, c.want)
			assert.NotContains(t, err.Error(), "\n")
			assert.NotContains(t, err.Error(), plane.Admin.BearerToken)
		})
	}
}
