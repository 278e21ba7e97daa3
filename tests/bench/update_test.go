package bench

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetline/fleetline/ingest/object/redact"
	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/demo/fleet"
)

type watchEvent struct {
	action string
	at     time.Time
	object []byte
}

// watched is what one site's shipper sees.
func watched(b *testing.B, length time.Duration, thinning int) (events []watchEvent) {
	_, err := fleet.New(fleet.Config{Seed: 1, Clusters: 1, Start: monday, Length: length, Thinning: thinning,
		Watch: func(action string, at time.Time, object []byte) {
			events = append(events, watchEvent{action, at, object})
		}})
	require.NoError(b, err)
	return events
}

// BenchmarkUpdate takes the updates to a site's objects of 3 to 6 KB, on one core, from their JSON to a compressed batch.
func BenchmarkUpdate(b *testing.B) {
	var events []watchEvent
	updates, bytes := 0, 0
	for _, e := range watched(b, size(200*24*time.Hour, 48*time.Hour), 600) {
		if len(e.object) >= 3000 && len(e.object) <= 6000 {
			if events = append(events, e); e.action == "MODIFIED" {
				updates, bytes = updates+1, bytes+len(e.object)
			}
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var ours, decoding samples
	for range size(9, 1) {
		tracker, took, recorded := track.New("bench", monday, redact.New([]byte("key"), "bench")), 0.0, 0
		var open record.Batch
		for _, e := range events {
			spent := seconds(func() {
				object, err := tree.Decode(e.object)
				require.NoError(b, err)
				batch, err := tracker.Observe(track.Sighting{Action: track.Action(e.action), Object: object, At: e.at})
				require.NoError(b, err)
				if e.action != "MODIFIED" {
					return
				}
				// What a busy cluster writes within the spool's 100 ms.
				if open.Append(batch); open.Len() == 100 {
					_, err = stream.Encode(open)
					require.NoError(b, err)
					open = record.Batch{}
				}
				recorded += len(batch.Changes)
			})
			if e.action == "MODIFIED" {
				took += spent
			}
		}
		require.Equal(b, updates, recorded)
		ours.add(float64(updates) / took)
		decoding.add(float64(len(events)) / seconds(func() {
			for _, e := range events {
				require.NoError(b, new(unstructured.Unstructured).UnmarshalJSON(e.object))
			}
		}))
	}
	show("updates, their mean bytes", fmt.Sprint(updates, ", ", bytes/updates))
	show("decode, redact, diff and encode, updates/s", ours, atLeast(ours.median(), 5000))
	show("decode into unstructured, objects/s", decoding)
	show("ratio", ours.median()/decoding.median())
}
