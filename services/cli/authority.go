package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/fleetline/fleetline/services/credentials/authority"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/shipper"
)

// authorityFlags say where an authority is kept.
type authorityFlags struct{ authority, kubeconfig, context string }

func (f *authorityFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.authority, "authority", "", "use the authority in this `folder`, or in the Secret secret:NAMESPACE/NAME")
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "",
		"reach the hub with this kubeconfig `file` (default: KUBECONFIG, ~/.kube/config, or the Pod's service account)")
	cmd.Flags().StringVar(&f.context, "context", "", "reach the hub with this kubeconfig `context` (default: the current context)")
	shipper.CompleteContexts(cmd)
}

func (f *authorityFlags) open() (authority.Storage, error) {
	path, isSecret := strings.CutPrefix(f.authority, authority.SecretPrefix)
	switch namespace, name, _ := strings.Cut(path, "/"); {
	case f.authority == "":
		return nil, command.Usagef("say where the authority is with --authority: a folder, or secret:NAMESPACE/NAME")
	case !isSecret:
		return authority.Folder(path), nil
	case namespace == "" || name == "" || strings.Contains(name, "/"):
		return nil, command.Usagef("write --authority as secret:NAMESPACE/NAME")
	default:
		hub, err := f.hub()
		if err != nil {
			return nil, err
		}
		client, err := coreclient.NewForConfig(hub)
		if err != nil {
			return nil, fmt.Errorf("the kubeconfig cannot be used (%w); mend it, or choose another with --kubeconfig", err)
		}
		return authority.Secret{Client: client, Namespace: namespace, Name: name}, nil
	}
}

func (f *authorityFlags) hub() (*rest.Config, error) {
	selection := shipper.Selection{Kubeconfig: f.kubeconfig, Name: "hub"}
	if f.context != "" {
		selection.Contexts = []string{f.context}
	}
	clusters, err := selection.Load()
	if err != nil {
		return nil, err
	}
	return clusters[0].REST, nil
}
