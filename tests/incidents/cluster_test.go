package incidents

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

// cluster is a control plane with the controllers that run on it. They outlast the scenario that starts them.
type cluster struct {
	name   string
	config *rest.Config
	client dynamic.Interface

	t       *testing.T
	ctx     context.Context
	running sync.WaitGroup
}

func startCluster(t *testing.T, name string, custom ...kind) *cluster {
	plane := controlplane.Start(t, controlplane.Options{ModernEtcd: true, APIServerFlags: []string{controlplane.Anonymous}})
	c := &cluster{name: name, config: rest.CopyConfig(plane.Admin), t: t, ctx: t.Context()}
	c.config.WarningHandler = rest.NoWarnings{}
	c.client = dynamic.NewForConfigOrDie(c.config)
	t.Cleanup(c.running.Wait)

	for _, k := range custom {
		c.create(t, k.definition())
	}
	for _, k := range custom {
		plane.As(t, kubectl).AwaitServed(k.gvk())
	}
	plane.StartControllerManager(t)
	c.runKubelet()
	return c
}

// kubectl is the field manager of what a person does.
const kubectl = "kubectl"

// await repeats a person's pass until it has no error and reports true.
func (c *cluster) await(t *testing.T, what string, done func(pass) bool) {
	t.Helper()
	for deadline := time.Now().Add(binary.Patience); ; time.Sleep(250 * time.Millisecond) {
		p := pass{outcome: &outcome{}, ctx: c.ctx, client: c.client, manager: kubectl}
		if done(p) && p.err == nil {
			return
		}
		require.True(t, time.Now().Before(deadline), "%s: gave up waiting for %s; last error: %v", c.name, what, p.err)
	}
}

func (c *cluster) do(t *testing.T, action func(pass)) {
	t.Helper()
	c.await(t, "a write to succeed", func(p pass) bool {
		action(p)
		return true
	})
}

func (c *cluster) create(t *testing.T, objects ...*object) {
	t.Helper()
	for _, o := range objects {
		c.do(t, func(p pass) { p.ensure(o) })
	}
}

func (c *cluster) remove(t *testing.T, o *object, policy ...metav1.DeletionPropagation) {
	t.Helper()
	c.do(t, func(p pass) { p.remove(o, policy...) })
}

func (c *cluster) awaitGone(t *testing.T, objects ...*object) {
	t.Helper()
	for _, o := range objects {
		c.await(t, reference(o)+" to go", func(p pass) bool { return p.find(o) == nil })
	}
}
