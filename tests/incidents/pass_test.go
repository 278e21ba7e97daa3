package incidents

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

// pass is one attempt at some work, as one field manager. After its first error it reads nothing and writes
// nothing, and its owner tries again, so a reconciler has no error to check. Reads are live, never cached.
type pass struct {
	*outcome
	ctx     context.Context
	client  dynamic.Interface
	manager string
	// pod is where the controller runs, if it has a workload.
	pod *object
	// workload is what the controller's Events hang on.
	workload *object
}

type outcome struct {
	err     error
	requeue time.Duration
}

// on continues the pass on another cluster, or under another identity.
func (p pass) on(client dynamic.Interface) pass {
	p.client = client
	return p
}

func (p pass) as(manager string) pass {
	p.manager = manager
	return p
}

func (p pass) again(after time.Duration) { p.requeue = max(after, time.Millisecond) }

func (p pass) resource(k kind, namespace string) dynamic.ResourceInterface {
	return p.client.Resource(k.resource()).Namespace(namespace)
}

// get returns nil for an object that is not there.
func (p pass) get(k kind, namespace, name string) (o *object) {
	if p.err != nil {
		return nil
	}
	if o, p.err = p.resource(k, namespace).Get(p.ctx, name, metav1.GetOptions{}); apierrors.IsNotFound(p.err) {
		p.err = nil
	}
	return o
}

func (p pass) find(o *object) *object { return p.get(kindOf(o), o.GetNamespace(), o.GetName()) }

func (p pass) list(k kind, namespace, selector string) (all []*object) {
	if p.err != nil {
		return nil
	}
	list, err := p.resource(k, namespace).List(p.ctx, metav1.ListOptions{LabelSelector: selector})
	if p.err = err; err != nil {
		return nil
	}
	for i := range list.Items {
		all = append(all, &list.Items[i])
	}
	return all
}

// write replaces the object with the server's answer.
func (p pass) write(o *object, request func(dynamic.ResourceInterface) (*object, error)) {
	if p.err != nil {
		return
	}
	written, err := request(p.resource(kindOf(o), o.GetNamespace()))
	if p.err = err; err == nil {
		*o = *written
	}
}

func (p pass) create(o *object) {
	p.write(o, func(r dynamic.ResourceInterface) (*object, error) {
		return r.Create(p.ctx, o, metav1.CreateOptions{FieldManager: p.manager})
	})
}

// ensure creates the object if its name is free, and else replaces it with the one that is there.
func (p pass) ensure(o *object) (created bool) {
	if existing := p.find(o); existing != nil {
		*o = *existing
		return false
	}
	p.create(o)
	return p.err == nil
}

func (p pass) apply(o *object) {
	p.write(o, func(r dynamic.ResourceInterface) (*object, error) {
		return r.Apply(p.ctx, o.GetName(), o, metav1.ApplyOptions{FieldManager: p.manager, Force: true})
	})
}

func (p pass) update(o *object, subresource ...string) {
	p.write(o, func(r dynamic.ResourceInterface) (*object, error) {
		return r.Update(p.ctx, o, metav1.UpdateOptions{FieldManager: p.manager}, subresource...)
	})
}

func (p pass) setStatus(o *object, status fields) {
	set(o, status, "status")
	p.update(o, "status")
}

func (p pass) setCondition(o *object, conditionType, status, reason string) (changed bool) {
	if condition(o, conditionType) == status {
		return false
	}
	others := slices.DeleteFunc(field[[]any](o, "status", "conditions"), func(c any) bool { return c.(fields)["type"] == conditionType })
	set(o, append(others, fields{"type": conditionType, "status": status, "reason": reason, "lastTransitionTime": now()}),
		"status", "conditions")
	p.update(o, "status")
	return p.err == nil
}

func (p pass) addFinalizer(o *object, finalizer string) {
	if !holds(o, finalizer) {
		o.SetFinalizers(append(o.GetFinalizers(), finalizer))
		p.update(o)
	}
}

func (p pass) removeFinalizer(o *object, finalizer string) (removed bool) {
	if !holds(o, finalizer) {
		return false
	}
	o.SetFinalizers(slices.DeleteFunc(o.GetFinalizers(), func(f string) bool { return f == finalizer }))
	p.update(o)
	return p.err == nil
}

// remove asks for a deletion, by default in the background, unless the object is gone or going.
func (p pass) remove(o *object, policy ...metav1.DeletionPropagation) (asked bool) {
	if o = p.find(o); o == nil || deleting(o) {
		return false
	}
	var options metav1.DeleteOptions
	if len(policy) > 0 {
		options.PropagationPolicy = &policy[0]
	}
	p.err = p.resource(kindOf(o), o.GetNamespace()).Delete(p.ctx, o.GetName(), options)
	return p.err == nil
}

// force deletes an object and strips it of all finalizers.
func (p pass) force(o *object) {
	p.remove(o)
	if o = p.find(o); o != nil {
		p.write(o, func(r dynamic.ResourceInterface) (*object, error) {
			return r.Patch(p.ctx, o.GetName(), types.MergePatchType, []byte(`{"metadata":{"finalizers":[]}}`),
				metav1.PatchOptions{FieldManager: p.manager})
		})
	}
}

// event reports as library-go does: on the controller's own Deployment, with the real subject only in the message.
func (p pass) event(eventType, reason, format string, args ...any) {
	w := p.workload
	p.create(events.object(w.GetNamespace(), fmt.Sprintf("%s.%x", w.GetName(), time.Now().UnixNano()),
		fmt.Sprintf("type: %s, reason: %s, message: %q", eventType, reason, fmt.Sprintf(format, args...)),
		fmt.Sprintf("involvedObject: {apiVersion: apps/v1, kind: %s, namespace: %s, name: %s, uid: %q}",
			w.GetKind(), w.GetNamespace(), w.GetName(), w.GetUID()),
		fmt.Sprintf("source: {component: %s}, count: 1, firstTimestamp: %[2]q, lastTimestamp: %[2]q", p.manager, now())))
}

// reference names an object as library-go's Events do.
func reference(o *object) string {
	text := o.GroupVersionKind().GroupKind().String() + "/" + o.GetName()
	if o.GetNamespace() != "" {
		text += " -n " + o.GetNamespace()
	}
	return text
}
