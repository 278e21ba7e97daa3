package shipper

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/rs/zerolog"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/folder"
	"github.com/fleetline/fleetline/services/internal/pause"
)

const (
	hubTimeout = 10 * time.Second
	// A connected shipper asks the hub this often. One that is not asks sooner, and less and less often.
	renewalInterval                = time.Hour
	firstHubRetry, longestHubRetry = time.Second, 5 * time.Minute
)

// hub holds a cluster's credential in a Secret that only this cluster's add-on may read.
type hub struct {
	kubeconfig, secret string
	// copy outlasts the add-on's own sign-in to the hub, which ends after a day offline.
	cluster, copy string
}

// prepare points access at the copy, and makes that if the hub answers.
func (h *hub) prepare(ctx context.Context, config Config, data string, access *stream.Access) error {
	switch namespace, name, _ := strings.Cut(h.secret, "/"); {
	case h.kubeconfig == "" || h.secret == "":
		return command.Usagef("--hub-kubeconfig and --hub-secret go together")
	case namespace == "" || name == "" || strings.Contains(name, "/"):
		return command.Usagef("--hub-secret must be NAMESPACE/NAME")
	case access.Credential != "":
		return command.Usagef("--hub-secret and --nats-creds both name a credential; give only one")
	case len(config.Clusters) > 1:
		return command.Usagef("--hub-secret holds the credential of one cluster; give one --context")
	}
	dir, err := folder.Find(data)
	if err != nil {
		return err
	}
	private, err := dir.Subfolder("credential")
	if err != nil {
		return err
	}
	h.cluster, h.copy = config.Clusters[0].Name, filepath.Join(private, stream.CredentialKey)
	access.Credential, access.Awaited = h.copy, true
	if CheckCredential(h.copy, config.Clusters) != nil {
		_ = os.Remove(h.copy) // It is missing, damaged, or from before a renaming.
	}
	h.fetchOrWarn(ctx, config.Log)
	return nil
}

// follow keeps the copy fresh until ctx ends.
func (h *hub) follow(ctx context.Context, connected func() bool, log zerolog.Logger) {
	asked, renewal, retry := time.Now(), wait.Jitter(renewalInterval, 0.2), firstHubRetry
	for pause.For(ctx, firstHubRetry) {
		due := retry
		if connected() {
			due, retry = renewal, firstHubRetry
		}
		if time.Since(asked) >= due {
			h.fetchOrWarn(ctx, log)
			asked, retry = time.Now(), min(wait.Jitter(retry, 1), longestHubRetry)
		}
	}
}

func (h *hub) fetchOrWarn(ctx context.Context, log zerolog.Logger) {
	text, err := h.fetch(ctx)
	if before, _ := os.ReadFile(h.copy); err == nil && !bytes.Equal(before, text) {
		if err = renameio.WriteFile(h.copy, text, 0o600, renameio.WithTempDir(filepath.Dir(h.copy))); err == nil {
			log.Info().Str("secret", h.secret).Msg("fetched a new credential from the hub")
		}
	}
	if err != nil && ctx.Err() == nil {
		log.Warn().Err(err).Str("secret", h.secret).
			Msg("cannot fetch the credential from the hub; check that the registrar runs and has not revoked this cluster")
	}
}

// fetch reads the kubeconfig each time, since its certificate is renewed daily and may not be there at first.
func (h *hub) fetch(ctx context.Context) ([]byte, error) {
	file, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: h.kubeconfig}).Load()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.Timeout, config.UserAgent = hubTimeout, "fleetline-shipper"
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	namespace, name, _ := strings.Cut(h.secret, "/")
	result := client.RESTClient().Get().AbsPath("/api/v1/namespaces", namespace, "secrets", name).
		SetHeader("Accept", "application/json").Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	var secret struct{ Data map[string][]byte }
	body, _ := result.Raw() // Its error is the one above.
	if err := json.Unmarshal(body, &secret); err != nil {
		return nil, err
	}
	text := secret.Data[stream.CredentialKey]
	credential, err := stream.ParseCredential(text)
	if err == nil && credential.Cluster != h.cluster {
		err = fmt.Errorf("it is not the credential of the cluster %q", h.cluster)
	}
	return text, err
}
