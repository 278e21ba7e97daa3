package faults

import (
	"context"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordination "k8s.io/api/coordination/v1"
	core "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	typed "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

const (
	namespace     = "default"
	writeInterval = 40 * time.Millisecond
	mostObjects   = 60
)

// version names a row of `changes`. A deletion has no resourceVersion here, since the API server does not answer with one.
type version struct{ uid, resourceVersion string }

// write is a line of the ledger.
type write struct {
	kind, name    string
	before, after time.Time
	// serial is in the object's data.
	serial string
}

func (w write) String() string { return fmt.Sprint(w.name, ", written at ", w.before.UTC()) }

// writer changes a cluster without pause, and keeps a ledger of what it did.
type writer struct {
	t      *testing.T
	client kubernetes.Interface
	maps   typed.ConfigMapInterface
	stop   func()

	// Mutex is held for each step. Holding it keeps a write from being cut off with its outcome unknown.
	sync.Mutex
	random *rand.Rand
	serial int
	ledger map[version]write
	live   []*core.ConfigMap
	lease  *coordination.Lease
}

func startWriter(t *testing.T, config *rest.Config, seed uint64) *writer {
	client, err := kubernetes.NewForConfig(config)
	require.NoError(t, err)
	w := &writer{
		t: t, client: client, maps: client.CoreV1().ConfigMaps(namespace), random: rand.New(rand.NewPCG(seed, 1)),
		ledger: map[version]write{},
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for step := 0; ctx.Err() == nil && !t.Failed(); step++ {
			w.step(step)
			time.Sleep(writeInterval)
		}
	})
	w.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(w.stop)
	return w
}

func (w *writer) step(step int) {
	w.Lock()
	defer w.Unlock()
	switch dice := w.random.IntN(10); {
	case step%20 == 0:
		w.renewLease()
	case len(w.live) < 5, dice < 3 && len(w.live) < mostObjects:
		if object := w.create(0, dice == 0); object != nil {
			w.live = append(w.live, object)
		}
	case dice < 8:
		i := w.random.IntN(len(w.live))
		w.serial++
		w.live[i] = w.patch(w.live[i], fmt.Sprintf(`{"data": {"serial": "%d"}}`, w.serial))
	default:
		i := w.random.IntN(len(w.live))
		w.remove(w.live[i])
		w.live = append(w.live[:i], w.live[i+1:]...)
	}
}

func (w *writer) note(object *core.ConfigMap, resourceVersion string, before time.Time) {
	w.ledger[version{string(object.UID), resourceVersion}] = write{configMaps, object.Name, before, time.Now(), object.Data["serial"]}
}

// create adds padding that does not compress.
func (w *writer) create(padding int, finalized bool) *core.ConfigMap {
	noise := make([]byte, padding)
	for i := range noise {
		noise[i] = byte(w.random.Uint32())
	}
	w.serial++
	object := &core.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("map-", w.serial)},
		Data:       map[string]string{"serial": strconv.Itoa(w.serial), "padding": base64.StdEncoding.EncodeToString(noise)},
	}
	if finalized {
		object.Finalizers = []string{"example.com/hold"}
	}
	before := time.Now()
	object, err := w.maps.Create(context.Background(), object, metav1.CreateOptions{})
	if !assert.NoError(w.t, err) {
		return nil
	}
	w.note(object, object.ResourceVersion, before)
	return object
}

func (w *writer) patch(object *core.ConfigMap, patch string) *core.ConfigMap {
	before := time.Now()
	patched, err := w.maps.Patch(context.Background(), object.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	if !assert.NoError(w.t, err) {
		return object
	}
	if patched.DeletionTimestamp != nil {
		patched.ResourceVersion = ""
	}
	w.note(patched, patched.ResourceVersion, before)
	return patched
}

// remove lets go of a finalizer at once, so that no deletion is a stall.
func (w *writer) remove(object *core.ConfigMap) {
	before := time.Now()
	assert.NoError(w.t, w.maps.Delete(context.Background(), object.Name, metav1.DeleteOptions{}))
	if len(object.Finalizers) == 0 {
		w.note(object, "", before)
		return
	}
	terminating, err := w.maps.Get(context.Background(), object.Name, metav1.GetOptions{})
	if assert.NoError(w.t, err) {
		w.note(terminating, terminating.ResourceVersion, before)
		w.patch(terminating, `{"metadata": {"finalizers": null}}`)
	}
}

func (w *writer) renewLease() {
	var err error
	client, now := w.client.CoordinationV1().Leases(namespace), metav1.NowMicro()
	if w.lease == nil {
		fresh := &coordination.Lease{ObjectMeta: metav1.ObjectMeta{Name: "writer"}, Spec: coordination.LeaseSpec{RenewTime: &now}}
		w.lease, err = client.Create(context.Background(), fresh, metav1.CreateOptions{})
	} else {
		w.lease.Spec.RenewTime = &now
		w.lease, err = client.Update(context.Background(), w.lease, metav1.UpdateOptions{})
	}
	if assert.NoError(w.t, err) {
		w.ledger[version{string(w.lease.UID), w.lease.ResourceVersion}] = write{
			kind: leases, name: w.lease.Name, before: now.Time, after: time.Now(),
		}
	}
}

// createLarge makes an object that is larger than a NATS message, and returns the way to remove it.
func (w *writer) createLarge() (remove func()) {
	w.Lock()
	defer w.Unlock()
	object := w.create(2*maxPayload, false)
	require.NotNil(w.t, object)
	return func() {
		w.Lock()
		defer w.Unlock()
		w.remove(object)
	}
}
