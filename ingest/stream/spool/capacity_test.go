package spool

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/object/redact"
	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// The watcher leaves nothing out below this fullness.
const untroubled = 0.7

type stateStore struct {
	*Spool
	notes map[string][]byte
}

func (k stateStore) Keep(uid string, state []byte) { k.notes[uid] = state }
func (k stateStore) Kept(uid string) []byte        { return k.Note(uid) }

// recordQuietCluster renews 50 Leases every 10 s, with a heartbeat as often, and sends nothing.
func recordQuietCluster(t testing.TB, s *Spool, lasts time.Duration) {
	began, random := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC), rand.New(rand.NewPCG(1, 2))
	tracker, notes := track.New("watch-ABCDEFGHIJKL", began, redact.New([]byte("0123456789abcdef"), "edge")), map[string][]byte{}
	tracker.States = stateStore{s, notes}
	var uids [50]string
	for i := range uids {
		uids[i] = fmt.Sprintf("%016x-%016x", random.Uint64(), random.Uint64())
	}
	for now, version := began, 1_000_000; now.Sub(began) < lasts; {
		for i, uid := range uids {
			now, version = now.Add(100*time.Millisecond+time.Duration(random.Int64N(200_000))*time.Microsecond), version+1
			lease, err := tree.Decode(fmt.Appendf(nil, `{"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {
				"name": "controller-%d-lock", "namespace": "operator-%[1]d", "uid": %q, "resourceVersion": "%d",
				"creationTimestamp": "2026-01-01T00:00:00Z",
				"managedFields": [{"manager": "controller-%[1]d", "operation": "Update", "apiVersion": "coordination.k8s.io/v1",
				"time": %[4]q, "fieldsType": "FieldsV1",
					"fieldsV1": {"f:spec": {"f:holderIdentity": {}, "f:leaseDurationSeconds": {}, "f:renewTime": {}}}}]},
				"spec": {"holderIdentity": "node_%[2]s", "leaseDurationSeconds": 40, "renewTime": %[5]q}}`,
				i, uid, version, now.Format(time.RFC3339), now.Add(-time.Duration(random.Int64N(9000))*time.Microsecond).
					Format(time.RFC3339Nano)))
			require.NoError(t, err)
			records, err := tracker.Observe(track.Sighting{Action: track.Modified, Object: lease, At: now})
			require.NoError(t, err)
			s.Add(records, notes)
			clear(notes)
		}
		s.Add(record.Batch{Coverage: []record.Coverage{{Source: "watch-ABCDEFGHIJKL", Span: "2", Since: began, Until: now}}}, nil)
		s.Save()
	}
}

func TestTheDefaultSpoolHoldsThreeDaysOfAQuietCluster(t *testing.T) {
	s := open(t, Path(t.TempDir(), "edge"), DefaultLimit)
	recordQuietCluster(t, s, time.Hour)
	require.Less(t, 72*s.Fullness(), untroubled)
}

func BenchmarkThreeQuietDays(b *testing.B) {
	for b.Loop() {
		path := Path(b.TempDir(), "edge")
		s := open(b, path, DefaultLimit)
		recordQuietCluster(b, s, 72*time.Hour)
		file, err := os.Stat(path)
		require.NoError(b, err)
		b.ReportMetric(100*s.Fullness(), "%full")
		b.ReportMetric(float64(file.Size())/(1<<20), "MiB-file")
	}
}
