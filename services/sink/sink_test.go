package sink_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/services/server/broker"
	"github.com/fleetline/fleetline/services/sink"
)

func TestMain(m *testing.M) { storetest.Run(m) }

const patience = time.Minute

// rig is a sink between a real NATS server and a real database.
type rig struct {
	*testing.T
	db        *store.Store
	dir       string
	js        jetstream.JetStream
	publisher *stream.Publisher
	stopNATS  func()
	sink      *sink.Sink
	metrics   *prometheus.Registry
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, db: storetest.Open(t), dir: t.TempDir()}
	r.startNATS()
	r.openSink()
	return r
}

func (r *rig) startNATS() {
	server, err := broker.Start(r.Context(), broker.Config{Dir: r.dir, Log: zerolog.Nop()})
	require.NoError(r, err)
	conn, err := server.Connect()
	require.NoError(r, err)
	r.stopNATS = sync.OnceFunc(func() {
		conn.Close()
		server.Stop()
	})
	r.Cleanup(r.stopNATS)
	r.js, err = jetstream.New(conn)
	require.NoError(r, err)
	r.publisher = stream.NewPublisher(r.js, zerolog.Nop())
}

func (r *rig) openSink() {
	var err error
	r.metrics = prometheus.NewRegistry()
	r.sink, err = sink.Open(r.Context(), sink.Config{Stream: r.js, Store: r.db, Metrics: r.metrics, Log: zerolog.Nop()})
	require.NoError(r, err)
}

func (r *rig) run() (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	var running sync.WaitGroup
	s := r.sink
	running.Go(func() { s.Run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	r.Cleanup(stop)
	return stop
}

func (r *rig) publish(cluster string, changes ...record.Change) {
	require.NoError(r, r.publisher.Publish(r.Context(), cluster, record.Batch{Changes: changes}))
}

func (r *rig) exec(sql string)          { require.NoError(r, r.db.Exec(r.Context(), sql, nil)) }
func (r *rig) rows(sql string) []string { return storetest.Rows(r, r.db, sql) }

// drain gives up before AckWait, so that it fails if a message has to time out.
func (r *rig) drain() {
	require.NoError(r, stream.WaitStored(r.Context(), r.js, stream.AckWait-5*time.Second))
}

func (r *rig) waiting() uint64 {
	queue, err := r.js.Stream(r.Context(), stream.Name)
	require.NoError(r, err)
	return queue.CachedInfo().State.Msgs
}

// counted sums a counter over its labels, or counts a histogram's observations.
func (r *rig) counted(name string) (sum float64) {
	families, err := r.metrics.Gather()
	require.NoError(r, err)
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if family.GetName() == name {
				sum += metric.GetCounter().GetValue() + float64(metric.GetHistogram().GetSampleCount())
			}
		}
	}
	return sum
}

// breakStore fails each insert at its last table, after the others took their rows.
func (r *rig) breakStore() (mend func()) {
	r.exec("RENAME TABLE touches TO touches_away")
	return func() { r.exec("RENAME TABLE touches_away TO touches") }
}

func (r *rig) awaitFailures(count float64) {
	require.Eventually(r, func() bool { return r.counted("fleetline_sink_insert_failures_total") >= count }, patience, 10*time.Millisecond)
}

func created(name string) record.Change {
	return record.Change{
		Ref:             record.Ref{Kind: "ConfigMap", Namespace: "shop", Name: name, UID: "uid-" + name},
		ResourceVersion: "1", Op: record.OpCreate, Source: "test", Time: time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC),
		Precision: record.Exact, Keyframe: json.RawMessage(`{}`),
	}
}

func TestABacklogIsStoredInOneInsert(t *testing.T) {
	r := newRig(t)
	for i := range 300 {
		r.publish(fmt.Sprint("edge.", i%3), created(fmt.Sprint(i)))
	}
	r.run()
	r.drain()
	require.Equal(t, []string{"edge.0 100", "edge.1 100", "edge.2 100"},
		r.rows("SELECT cluster, count() FROM changes GROUP BY cluster ORDER BY cluster"))
	require.EqualValues(t, 1, r.counted("fleetline_sink_insert_seconds"))
	require.EqualValues(t, 300, r.counted("fleetline_sink_records_total"))
}

func TestNothingIsAcknowledgedDuringAnOutage(t *testing.T) {
	r := newRig(t)
	mend := r.breakStore()
	r.publish("hub", created("a"))
	r.publish("hub", created("b"))
	r.run()
	r.awaitFailures(3)
	require.EqualValues(t, 2, r.waiting())
	require.ErrorContains(t, r.sink.Ready(), "cannot write to ClickHouse")

	mend()
	r.drain()
	require.NoError(t, r.sink.Ready())
	require.Equal(t, []string{"a", "b"}, r.rows("SELECT name FROM changes ORDER BY name"))
	require.Empty(t, r.rows("SELECT reason FROM quarantine"))
}

func TestAStoppedSinkHandsItsMessagesOn(t *testing.T) {
	r := newRig(t)
	mend := r.breakStore()
	r.publish("hub", created("a"))
	stop := r.run()
	r.awaitFailures(1)
	stop()
	require.EqualValues(t, 1, r.waiting())

	mend()
	r.openSink()
	r.run()
	r.drain()
	require.Equal(t, []string{"a"}, r.rows("SELECT name FROM changes"))
}

func TestWhatAKilledProcessHadTakenComesAgainAtOnce(t *testing.T) {
	r := newRig(t)
	r.publish("hub", created("a"))
	consumer, err := stream.Consumer(t.Context(), r.js)
	require.NoError(t, err)
	_, err = consumer.Next()
	require.NoError(t, err)
	r.stopNATS()

	r.startNATS()
	r.openSink()
	r.run()
	r.drain()
	require.Equal(t, []string{"a"}, r.rows("SELECT name FROM changes"))
}

func TestRedeliveryInOtherGroupsDoublesNothing(t *testing.T) {
	r := newRig(t)
	r.exec("SYSTEM STOP MERGES change_records")
	r.run()
	for _, names := range []string{"a b", "b c", "c a b"} {
		for name := range strings.FieldsSeq(names) {
			r.publish("hub", created(name))
		}
		r.drain()
	}
	require.Equal(t, []string{"3 3 7"},
		r.rows("SELECT (SELECT count() FROM changes), (SELECT count() FROM objects), (SELECT count() FROM change_records)"))
}

func TestUnusableMessagesAreSetAsideWhole(t *testing.T) {
	r := newRig(t)
	header := func(version string) nats.Header {
		return nats.Header{"Fleetline-Version": {version}, "Fleetline-Epoch": {"e"}, "Fleetline-Sequence": {"1"}, "Fleetline-Part": {"1/1"}}
	}
	r.publish("hub", created("before"))
	for _, message := range []*nats.Msg{
		{Subject: stream.Subject("hub"), Data: []byte("1 bare")},
		{Subject: stream.Subject("hub"), Data: []byte("2 newer"), Header: header("99")},
		{Subject: stream.Subject("hub"), Data: []byte("3 \xff"), Header: header("1")},
	} {
		_, err := r.js.PublishMsg(t.Context(), message)
		require.NoError(t, err)
	}
	r.publish("hub", record.Change{})
	r.publish("hub", created("after"))
	r.run()
	r.drain()

	require.Equal(t, []string{"after", "before"}, r.rows("SELECT name FROM changes ORDER BY name"))
	kept := strings.Join(r.rows("SELECT body, reason FROM quarantine"), "\n")
	for _, want := range []string{
		"1 bare the message has no Fleetline-Version", `2 newer the message has format "99"`,
		"3 \xff the batch is not zstd", "source is missing",
	} {
		require.Contains(t, kept, want)
	}
}

func TestABatchThatTheStoreRefusesIsIsolated(t *testing.T) {
	r := newRig(t)
	r.exec("ALTER TABLE keyframes ADD CONSTRAINT no_poison CHECK name != 'poison'")
	for _, name := range []string{"a", "b", "poison", "c", "d"} {
		r.publish("hub", created(name))
	}
	r.run()
	r.drain()
	require.Equal(t, []string{"a", "b", "c", "d"}, r.rows("SELECT name FROM changes ORDER BY name"))

	bodies, err := store.Column[string](t.Context(), r.db, "SELECT body FROM quarantine WHERE reason LIKE '%no_poison%'", nil)
	require.NoError(t, err)
	require.Len(t, bodies, 1)
	batch, err := stream.Decode([]byte(bodies[0]))
	require.NoError(t, err)
	require.Equal(t, "poison", batch.Changes[0].Name)
}

func TestAnObjectOverThePayloadLimitGetsThroughTwoSinks(t *testing.T) {
	r := newRig(t)
	var noise strings.Builder
	for noise.Len() < 3<<20 {
		noise.WriteString(rand.Text())
	}
	large := created("large")
	large.Keyframe = json.RawMessage(`{"data":"` + noise.String() + `"}`)
	body, err := stream.Encode(record.Batch{Changes: []record.Change{large}})
	require.NoError(t, err)
	require.Greater(t, int64(len(body)), r.js.Conn().MaxPayload())

	r.run()
	r.openSink()
	r.run()
	r.publish("hub", large)
	r.drain()
	stored, err := store.Column[string](t.Context(), r.db, "SELECT body FROM keyframes FINAL", nil)
	require.NoError(t, err)
	require.Len(t, stored, 1)
	require.Equal(t, record.Digest(string(large.Keyframe)), record.Digest(stored[0]))
}

func TestTheSinkMakesALostStreamAgain(t *testing.T) {
	r := newRig(t)
	r.run()
	require.NoError(t, r.js.DeleteStream(t.Context(), stream.Name))
	r.publish("hub", created("a"))
	r.drain()
	require.Equal(t, []string{"a"}, r.rows("SELECT name FROM changes"))
}
