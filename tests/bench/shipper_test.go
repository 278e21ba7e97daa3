package bench

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
	"github.com/fleetline/fleetline/tests/support/link"
)

// informerVariable makes this program the baseline: it names the kubeconfig of a cluster whose Pods an informer is to hold.
const informerVariable = "FLEETLINE_BENCH_INFORMER"

func TestMain(m *testing.M) {
	kubeconfig := os.Getenv(informerVariable)
	if kubeconfig == "" {
		os.Exit(m.Run())
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		panic(err)
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(dynamic.NewForConfigOrDie(config),
		schema.GroupVersionResource{Version: "v1", Resource: "pods"}, "", 0, nil, nil).Informer()
	go informer.RunWithContext(context.Background())
	for ; ; time.Sleep(100 * time.Millisecond) {
		if informer.HasSynced() {
			fmt.Fprintln(os.Stderr, "holding", len(informer.GetStore().ListKeys()))
			select {}
		}
	}
}

// addPods creates the generator's, and returns their mean size as the API server gives them.
func addPods(b *testing.B, plane *controlplane.Plane, count int) (meanBytes int64) {
	var models []*controlplane.Object
	for _, e := range watched(b, 30*24*time.Hour, 2000) {
		if e.action == "ADDED" && gjson.GetBytes(e.object, "kind").Str == "Pod" {
			pod := &controlplane.Object{}
			require.NoError(b, pod.UnmarshalJSON(e.object))
			labels, annotations := pod.GetLabels(), pod.GetAnnotations()
			pod.Object["metadata"] = map[string]any{"namespace": "default", "generateName": pod.GetName() + "-"}
			pod.SetLabels(labels)
			pod.SetAnnotations(annotations)
			models = append(models, pod)
		}
	}
	pods := plane.As(b, "kube-controller-manager").Resource(models[0])
	var creating errgroup.Group
	var bytes atomic.Int64
	creating.SetLimit(16)
	for i := range count {
		creating.Go(func() error {
			pod, err := pods.Create(b.Context(), models[i%len(models)], metav1.CreateOptions{})
			if err == nil && i < 100 {
				text, _ := pod.MarshalJSON()
				bytes.Add(int64(len(text)))
			}
			return err
		})
	}
	require.NoError(b, creating.Wait())
	return bytes.Load() / int64(min(count, 100))
}

// BenchmarkPods takes the peak memory of a first list. The server has streaming lists, which only the informer asks for.
func BenchmarkPods(b *testing.B) {
	count, plane := size(20_000, 20), controlplane.Start(b, controlplane.Options{ModernEtcd: true})
	show("Pods, their mean bytes", fmt.Sprint(count, ", ", addPods(b, plane, count)))
	c := startCentre(b)
	var ours samples
	for round := range rounds() {
		cluster := fmt.Sprint("round-", round)
		shipper := c.ship(b, plane, cluster, c.webSocket)
		c.awaitCount(b, count, "kind = 'Pod' AND cluster = '"+cluster+"'")
		peak, _ := usage(b, shipper.PID())
		ours.add(peak)
		shipper.Stop()
	}
	show("shipper, peak MiB", ours, atMost(ours.median(), 100))
	for _, streaming := range []string{"true", "false"} {
		var theirs samples
		for range rounds() {
			informer := binary.Command{
				Program: os.Args[0], Env: []string{informerVariable + "=" + plane.Kubeconfig, "KUBE_FEATURE_WatchListClient=" + streaming},
			}.Launch(b)
			informer.AwaitLog(fmt.Sprint("holding ", count, "\n"))
			peak, _ := usage(b, informer.PID())
			theirs.add(peak)
			informer.Kill()
		}
		show("dynamic informer, streaming lists "+streaming+", peak MiB", theirs, "ratio ", rounded(ours.median()/theirs.median()))
	}
}

// BenchmarkQuiet watches a cluster in which only the Leases of a single node are renewed, and sends over TLS and WebSocket.
func BenchmarkQuiet(b *testing.B) {
	plane, c := controlplane.Start(b, controlplane.Options{}), startCentre(b)
	addPods(b, plane, size(1000, 2))
	metered := link.To(b, strings.TrimPrefix(c.webSocket, "wss://"))
	shipper := c.ship(b, plane, "quiet", "wss://"+metered.Address)
	writer, renewals := plane.As(b, "kubelet"), 0
	renew := func(lease int) {
		renewals++
		writer.Apply(fmt.Sprintf("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: "+
			"lease-%d, namespace: default}, spec: {renewTime: %q}}", lease, time.Now().UTC().Format(metav1.RFC3339Micro)))
	}
	for lease := range 10 {
		renew(lease)
	}
	c.awaitCount(b, renewals, "kind = 'Lease' AND namespace = 'default'")

	var millicores, uplink samples
	for range size(2, 1) {
		_, before := usage(b, shipper.PID())
		metered.Sent.Store(0)
		// In a minute the node's Lease is renewed six times, and nine leaders' once.
		took := seconds(func() {
			for tick := range size(30, 1) {
				if time.Sleep(2 * time.Second); tick%5 == 0 {
					renew(0)
				}
				if tick%3 == 1 && tick < 27 {
					renew(1 + tick/3)
				}
			}
		})
		_, after := usage(b, shipper.PID())
		millicores.add((after - before) / took * 1000)
		uplink.add(float64(metered.Sent.Load()) / took * 86400 / 1e6)
	}
	peak, _ := usage(b, shipper.PID())
	shipper.Stop()
	c.awaitCount(b, renewals, "kind = 'Lease' AND namespace = 'default'")
	show("peak MiB", peak, atMost(peak, 64))
	show("millicores", millicores, atMost(millicores.quantile(1), 10))
	show("uplink, MB a day", uplink, atMost(uplink.quantile(1), 20))
}
