package registrar

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/fleetline/fleetline/services/credentials/authority"
)

var (
	addOns = schema.GroupVersionResource{
		Group: "addon.open-cluster-management.io", Version: "v1alpha1", Resource: "managedclusteraddons",
	}
	secrets      = schema.GroupVersionResource{Version: "v1", Resource: "secrets"}
	roles        = schema.GroupVersionResource{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "roles"}
	roleBindings = roles.GroupVersion().WithResource("rolebindings")
)

// hub knows the add-ons, and the registrar's own objects, by their metadata alone.
type hub struct {
	Config
	client  dynamic.Interface
	mirrors map[schema.GroupVersionResource]*informer
}

// informer is an informer that remembers why it has not synced.
type informer struct {
	cache.SharedIndexInformer
	resource string
	failure  atomic.Pointer[error]
}

func newHub(config Config) (*hub, error) {
	connection := rest.CopyConfig(config.Hub)
	connection.QPS, connection.Burst, connection.UserAgent = 50, 100, manager
	client, err := dynamic.NewForConfig(connection)
	if err != nil {
		return nil, err
	}
	reader, err := metadata.NewForConfig(connection)
	if err != nil {
		return nil, err
	}
	h := &hub{Config: config, client: client, mirrors: map[schema.GroupVersionResource]*informer{}}
	add := func(resource schema.GroupVersionResource, namespace string, narrow func(*metav1.ListOptions)) {
		m := &informer{
			SharedIndexInformer: metadatainformer.NewFilteredMetadataInformer(reader, resource, namespace, 0, nil, narrow).Informer(),
			resource:            resource.Resource,
		}
		m.failure.Store(new(errors.New("no answer yet")))
		_ = m.SetWatchErrorHandler(func(_ *cache.Reflector, err error) { m.failure.Store(&err) }) // It has not started.
		h.mirrors[resource] = m
	}
	for _, resource := range []schema.GroupVersionResource{secrets, roles, roleBindings} {
		add(resource, config.Namespace, func(o *metav1.ListOptions) { o.LabelSelector = managedBy + "=" + manager })
	}
	if config.AddOn != "" {
		add(addOns, metav1.NamespaceAll, func(o *metav1.ListOptions) { o.FieldSelector = "metadata.name=" + config.AddOn })
	}
	return h, nil
}

// start returns a function that waits for the end of what ctx stops.
func (h *hub) start(ctx context.Context) (wait func()) {
	var running sync.WaitGroup
	for _, m := range h.mirrors {
		running.Go(func() { m.RunWithContext(ctx) })
	}
	return running.Wait
}

// checkUnused keeps a lost authority from being replaced unnoticed.
func (h *hub) checkUnused(ctx context.Context, storage authority.Storage) error {
	if h == nil {
		return nil
	}
	found, err := h.client.Resource(secrets).Namespace(h.Namespace).List(ctx,
		metav1.ListOptions{LabelSelector: managedBy + "=" + manager, Limit: 1})
	if err == nil && len(found.Items) > 0 {
		return fmt.Errorf("%s is gone, though clusters have its credentials; restore it from a backup, "+
			"or start afresh with `fleetline credential init`", storage)
	}
	return err
}

func (m *informer) list() (objects []*metav1.PartialObjectMetadata, err error) {
	if !m.HasSynced() {
		return nil, fmt.Errorf("cannot list %s (%w); check that the hub has them, and the registrar's rights",
			m.resource, *m.failure.Load())
	}
	for _, object := range m.GetStore().List() {
		objects = append(objects, object.(*metav1.PartialObjectMetadata))
	}
	return objects, nil
}

// members maps each cluster to whether it fetches its own credential. With an error, it may lack some.
func (h *hub) members() (map[string]bool, error) {
	members := map[string]bool{}
	for _, cluster := range h.Clusters {
		members[cluster] = false
	}
	if h.AddOn == "" {
		return members, nil
	}
	found, err := h.mirrors[addOns].list()
	for _, addOn := range found {
		// A managed cluster that shares a name with, say, the hub must not get to write as it.
		members[addOn.Namespace] = !slices.Contains(h.Clusters, addOn.Namespace)
	}
	return members, err
}
