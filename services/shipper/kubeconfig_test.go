package shipper_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/fleetline/fleetline/services/shipper"
)

const arn = "arn:aws:eks:eu-west-1:000000000000:cluster/shop"

// kubeconfig gives each context a server of its own name. Loading contacts none.
func kubeconfig(t *testing.T, current string, servers map[string]string) string {
	config := api.NewConfig()
	for context, server := range servers {
		config.Clusters[server] = &api.Cluster{Server: server}
		config.Contexts[context] = &api.Context{Cluster: server}
	}
	config.CurrentContext = current
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(*config, path))
	return path
}

func TestContextsBecomeClusters(t *testing.T) {
	t.Setenv("KUBECONFIG", kubeconfig(t, "hub", map[string]string{"hub": "s1", arn: "s2"})+
		string(os.PathListSeparator)+kubeconfig(t, "", map[string]string{"hub=a,b": "s3"}))
	for _, c := range []struct {
		shipper.Selection
		want []string
	}{
		{shipper.Selection{}, []string{"hub s1"}},
		{shipper.Selection{Name: "main"}, []string{"main s1"}},
		{shipper.Selection{Contexts: []string{arn, "hub=x=y"}}, []string{arn + " s2", "x=y s1"}},
		{shipper.Selection{Contexts: []string{"hub=a,b", "hub=a,b=c", arn + "=shop"}}, []string{"hub=a,b s3", "c s3", "shop s2"}},
		{shipper.Selection{Kubeconfig: kubeconfig(t, "own", map[string]string{"own": "s4"})}, []string{"own s4"}},
	} {
		clusters, err := c.Load()
		require.NoError(t, err)
		var got []string
		for _, cluster := range clusters {
			got = append(got, cluster.Name+" "+cluster.REST.Host)
		}
		assert.Equal(t, c.want, got)
	}
}

func TestAWrongSelectionSaysWhatToDo(t *testing.T) {
	t.Setenv("KUBECONFIG", kubeconfig(t, "", map[string]string{"hub": "s1", "edge": "s2", "broken": ""}))
	for want, selection := range map[string]shipper.Selection{
		"no current context; choose with --context from broken, edge, hub": {},
		`no context "hob"; choose with --context from broken, edge, hub`:   {Contexts: []string{"hob"}},
		`two contexts would be recorded as the cluster "hub"`:              {Contexts: []string{"hub", "edge=hub"}},
		"the cluster name is empty":                                        {Contexts: []string{"hub="}},
		"--cluster names one cluster":                                      {Contexts: []string{"hub", "edge"}, Name: "x"},
		`the context "broken" of the kubeconfig`:                           {Contexts: []string{"broken"}},
		"cannot read the kubeconfig":                                       {Kubeconfig: filepath.Join(t.TempDir(), "missing")},
		"there is no kubeconfig with a context":                            {Kubeconfig: kubeconfig(t, "", nil)},
	} {
		_, err := selection.Load()
		assert.ErrorContains(t, err, want)
	}
}
