package incidents

import (
	"context"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
)

// retry is the wait after a failed pass, and between looks at a controller that is not running.
const retry = 500 * time.Millisecond

type key = types.NamespacedName

// controller is a reconcile loop. With a workload, it acts only while that has a ready Pod.
type controller struct {
	// hung stops it from acting, and leaves its Pod ready.
	hung atomic.Bool

	ctx   context.Context
	stop  context.CancelFunc
	queue workqueue.TypedDelayingInterface[key]
}

// run starts a loop, which lasts until it is stopped or the fleet ends. The workload may be nil.
func (c *cluster) run(manager string, workload *object, reconcile func(pass, key)) *controller {
	loop := &controller{queue: workqueue.NewTypedDelayingQueue[key]()}
	loop.ctx, loop.stop = context.WithCancel(c.ctx)
	context.AfterFunc(loop.ctx, loop.queue.ShutDown)
	c.running.Go(func() {
		for {
			k, stopped := loop.queue.Get()
			if stopped {
				return
			}
			p := pass{outcome: &outcome{}, ctx: loop.ctx, client: c.client, manager: manager, workload: workload}
			if workload != nil {
				p.pod = readyPod(p, workload)
			}
			if loop.hung.Load() || workload != nil && p.pod == nil {
				p.again(retry)
			} else {
				reconcile(p, k)
			}
			if apierrors.IsInvalid(p.err) || apierrors.IsBadRequest(p.err) {
				c.t.Errorf("%s on %s, reconciling %s: %v", manager, c.name, k, p.err)
			} else if p.err != nil {
				p.again(retry)
			}
			if p.requeue > 0 {
				loop.queue.AddAfter(k, p.requeue)
			}
			loop.queue.Done(k)
		}
	})
	return loop
}

// watch reconciles a key whenever an object of the kind changes. The empty key stands for none.
func (loop *controller) watch(c *cluster, k kind, keyOf func(*object) key) *controller {
	c.running.Go(func() {
		// A watch from no version begins with every object that exists.
		wait.UntilWithContext(loop.ctx, func(ctx context.Context) {
			changes, err := c.client.Resource(k.resource()).Watch(ctx, metav1.ListOptions{})
			if err != nil {
				return
			}
			defer changes.Stop()
			for change := range changes.ResultChan() {
				if o, isObject := change.Object.(*object); isObject && keyOf(o) != (key{}) {
					loop.queue.Add(keyOf(o))
				}
			}
		}, retry)
	})
	return loop
}

func itself(o *object) key { return key{Namespace: o.GetNamespace(), Name: o.GetName()} }

// itsNamespace leads from what is in a cluster's namespace on the hub to that ManagedCluster.
func itsNamespace(o *object) key { return key{Name: o.GetNamespace()} }

func always(k key) func(*object) key { return func(*object) key { return k } }
