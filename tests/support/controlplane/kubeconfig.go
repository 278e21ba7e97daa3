package controlplane

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// WriteKubeconfig returns a file with a context for each entry, such as a
// plane's Admin. The first name in alphabetical order is the current context.
func WriteKubeconfig(t testing.TB, contexts map[string]*rest.Config) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, writeKubeconfig(path, contexts))
	return path
}

func writeKubeconfig(path string, contexts map[string]*rest.Config) error {
	file := api.NewConfig()
	for name, config := range contexts {
		file.Clusters[name] = &api.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
		file.AuthInfos[name] = &api.AuthInfo{Token: config.BearerToken}
		file.Contexts[name] = &api.Context{Cluster: name, AuthInfo: name}
	}
	file.CurrentContext = slices.Min(slices.Collect(maps.Keys(contexts)))
	return clientcmd.WriteToFile(*file, path)
}
