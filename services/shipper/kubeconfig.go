package shipper

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/internal/command"
)

// Cluster is one API server, and the name under which it is recorded.
type Cluster struct {
	Name string
	REST *rest.Config
}

// Selection says which clusters to record.
type Selection struct {
	Kubeconfig string
	// Contexts holds CONTEXT or CONTEXT=NAME. None means the current context.
	Contexts []string
	// Name is for a single cluster.
	Name string
}

// Load reads the kubeconfig by kubectl's rules, or else a Pod's service account. It contacts no cluster.
func (s Selection) Load() ([]Cluster, error) {
	if s.Name != "" && len(s.Contexts) > 1 {
		return nil, command.Usagef("--cluster names one cluster; name several with --context CONTEXT=NAME")
	}
	rules := loadingRules(s.Kubeconfig)
	config, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig (%w); mend it, or choose another with --kubeconfig", err)
	}
	files := strings.Join(rules.GetLoadingPrecedence(), string(os.PathListSeparator))
	if len(config.Contexts) == 0 {
		return s.loadInCluster(files)
	}
	choices := s.Contexts
	if len(choices) == 0 {
		if config.CurrentContext == "" {
			return nil, fmt.Errorf("the kubeconfig %s has no current context; choose with --context from %s", files, contextNames(config))
		}
		choices = []string{config.CurrentContext}
	}

	var clusters []Cluster
	for _, choice := range choices {
		context, name, found := splitChoice(choice, config)
		if !found {
			return nil, fmt.Errorf("the kubeconfig %s has no context %q; choose with --context from %s",
				files, choice, contextNames(config))
		}
		if s.Name != "" && context == choice {
			name = s.Name
		}
		if err := record.CheckClusterName(name); err != nil {
			return nil, command.Usagef("%w; name it with --context CONTEXT=NAME", err)
		}
		if slices.ContainsFunc(clusters, func(other Cluster) bool { return other.Name == name }) {
			return nil, command.Usagef(
				"two contexts would be recorded as the cluster %q; give each its own name with --context CONTEXT=NAME", name)
		}
		connection, err := clientcmd.NewNonInteractiveClientConfig(*config, context, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
		if clientcmd.IsEmptyConfig(err) {
			// The library's words send the user to a variable that is not read here.
			err = errors.New("its cluster is not defined")
		}
		if err != nil {
			return nil, fmt.Errorf("the context %q of the kubeconfig %s cannot be used (%w); mend it, or choose another with --context",
				context, files, err)
		}
		clusters = append(clusters, Cluster{Name: name, REST: connection})
	}
	return clusters, nil
}

func loadingRules(kubeconfig string) *clientcmd.ClientConfigLoadingRules {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	// Migration would write to the user's home.
	rules.ExplicitPath, rules.MigrationRules = kubeconfig, nil
	return rules
}

// CompleteContexts has the shell offer the kubeconfig's contexts for a command's --context.
func CompleteContexts(cmd *cobra.Command) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("context",
		func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if config, err := loadingRules(cmd.Flag("kubeconfig").Value.String()).Load(); err == nil {
				names = slices.Sorted(maps.Keys(config.Contexts))
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		}))
}

func (s Selection) loadInCluster(files string) ([]Cluster, error) {
	missing := fmt.Errorf("there is no kubeconfig with a context at %s; name one with --kubeconfig or KUBECONFIG", files)
	if s.Kubeconfig != "" || len(s.Contexts) > 0 {
		return nil, missing
	}
	connection, err := rest.InClusterConfig()
	switch {
	case errors.Is(err, rest.ErrNotInCluster):
		return nil, missing
	case err != nil:
		return nil, fmt.Errorf(
			"there is no kubeconfig, and the Pod's service account cannot be used (%w); mount its token, or use --kubeconfig", err)
	}
	if err := record.CheckClusterName(s.Name); err != nil {
		return nil, command.Usagef("%w; a shipper in a Pod needs --cluster NAME", err)
	}
	return []Cluster{{Name: s.Name, REST: connection}}, nil
}

// splitChoice takes the longest context that fits, since a context's name may itself hold "=".
func splitChoice(choice string, config *api.Config) (context, name string, found bool) {
	if config.Contexts[choice] != nil {
		return choice, choice, true
	}
	for end := strings.LastIndex(choice, "="); end >= 0; end = strings.LastIndex(choice[:end], "=") {
		if config.Contexts[choice[:end]] != nil {
			return choice[:end], choice[end+1:], true
		}
	}
	return "", "", false
}

func contextNames(config *api.Config) string {
	const most = 10
	names := slices.Sorted(maps.Keys(config.Contexts))
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
