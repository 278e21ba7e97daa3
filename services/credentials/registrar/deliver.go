package registrar

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/credentials/authority"
)

// SecretPrefix and a cluster's name make the name of its Secret, and of the Role and RoleBinding that open it.
const SecretPrefix = "cluster-credential-"

const (
	managedBy, manager = "app.kubernetes.io/managed-by", "fleetline-registrar"
	// stampKey says what an object was written for, so that its content need not be read.
	stampKey = "fleetline/stamp"
	// A pass ends after this many writes, so that the next one's revocations are not kept waiting.
	writesInAPass = 600
)

// desired is an object that should exist.
type desired struct {
	stamp   string
	content func() (map[string]any, error)
}

// deliver writes what is missing or out of date, and deletes what is left over.
func (h *hub) deliver(ctx context.Context, a *authority.Authority, members map[string]bool) error {
	type step struct {
		cluster string
		do      func() error
	}
	var steps []step
	entries := a.Clusters()
	// Rights come first, so that a Secret can be read as soon as it exists.
	for _, resource := range []schema.GroupVersionResource{roles, roleBindings, secrets} {
		found, err := h.mirrors[resource].list()
		if err != nil {
			return err
		}
		stamps := map[string]string{}
		for _, object := range found {
			cluster, ours := strings.CutPrefix(object.Name, SecretPrefix)
			stamps[cluster] = object.Annotations[stampKey]
			if entry := entries[cluster]; ours &&
				(!entry.Enrolled || entry.Salt == "" || resource != secrets && slices.Contains(h.Clusters, cluster)) {
				steps = append(steps, step{cluster, func() error { return h.remove(ctx, resource, object.Name) }})
			}
		}
		for _, cluster := range slices.Sorted(maps.Keys(members)) {
			if entries[cluster].Salt == "" || resource != secrets && !members[cluster] {
				continue
			}
			if w := h.desiredFor(resource, a, cluster, entries[cluster]); stamps[cluster] != w.stamp {
				steps = append(steps, step{cluster, func() error { return h.write(ctx, resource, cluster, w) }})
			}
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return strings.Compare(a.cluster, b.cluster) })
	var failure error
	for _, s := range steps[:min(len(steps), writesInAPass)] {
		if err := s.do(); err != nil && failure == nil {
			failure = fmt.Errorf("cluster %s: %w", s.cluster, err)
		}
	}
	if failure == nil && len(steps) > writesInAPass {
		return errors.New("some clusters still wait for their credentials")
	}
	return failure
}

func (h *hub) desiredFor(resource schema.GroupVersionResource, a *authority.Authority, cluster string, entry authority.Entry) desired {
	type object = map[string]any
	name := SecretPrefix + cluster
	fixed := func(content object) desired {
		return desired{record.Digest(fmt.Sprint(content)), func() (object, error) { return content, nil }}
	}
	switch resource {
	case roles:
		return fixed(object{
			"kind": "Role", "rules": []object{
				{"apiGroups": []string{""}, "resources": []string{"secrets"}, "resourceNames": []string{name}, "verbs": []string{"get"}},
			},
		})
	case roleBindings:
		return fixed(object{
			"kind": "RoleBinding", "roleRef": object{"apiGroup": roles.Group, "kind": "Role", "name": name},
			// An add-on signs in with a certificate, or on some newer hubs with a token.
			"subjects": []object{
				{
					"apiGroup": roles.Group, "kind": "Group",
					"name": "system:open-cluster-management:cluster:" + cluster + ":addon:" + h.AddOn,
				},
				{"kind": "ServiceAccount", "namespace": cluster, "name": h.AddOn + "-agent"},
			},
		})
	}
	return desired{record.Digest(entry.Salt, entry.Expires.String()), func() (object, error) {
		credential, err := a.Current(cluster)
		return object{"kind": "Secret", "data": map[string][]byte{stream.CredentialKey: credential}}, err
	}}
}

func (h *hub) write(ctx context.Context, resource schema.GroupVersionResource, cluster string, w desired) error {
	content, err := w.content()
	if err != nil {
		return err
	}
	object := &unstructured.Unstructured{Object: content}
	object.SetAPIVersion(resource.GroupVersion().String())
	object.SetName(SecretPrefix + cluster)
	object.SetLabels(map[string]string{managedBy: manager})
	object.SetAnnotations(map[string]string{stampKey: w.stamp})
	_, err = h.client.Resource(resource).Namespace(h.Namespace).Apply(ctx, object.GetName(), object,
		metav1.ApplyOptions{FieldManager: manager, Force: true})
	return err
}

func (h *hub) remove(ctx context.Context, resource schema.GroupVersionResource, name string) error {
	if err := h.client.Resource(resource).Namespace(h.Namespace).Delete(ctx, name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}
