package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestEachDoubtfulClusterHasItsWarningAndNoOtherHasAny(t *testing.T) {
	span := func(source, uid string, fromMinute, toMinute float64) record.Coverage {
		at := func(minute float64) time.Time { return sundayNight.Add(time.Duration(minute * float64(time.Minute))) }
		return record.Coverage{
			Source: source, Span: "1", Since: at(fromMinute), Until: at(toMinute), ClusterUID: uid, Watched: []string{"Pod"},
		}
	}
	off, nearlyRight, full := span("watch-a", "u", 0, 9), span("watch-a", "u", 0, 9), span("watch-a", "u", 0, 9)
	off.ClockOffsetMillis, nearlyRight.ClockOffsetMillis = -3*time.Hour.Milliseconds(), 5000
	full.Unwatched = map[string]string{"Lease": "the shipper's spool is full"}
	db, batches := storetest.Open(t), map[string]*record.Batch{}
	for cluster, spans := range map[string][]record.Coverage{
		"restarted":       {span("watch-a", "u", 0, 9), span("watch-b", "u", 10, 19)},
		"rolled":          {span("watch-a", "u", 0, 10.5), span("watch-b", "u", 10, 19)},
		"imported":        {span("watch-a", "u", 0, 9), span("file-b", "", 0, 9), span("watch-a~part", "u", 0, 9)},
		"nearly-right":    {nearlyRight},
		"two-shippers":    {span("watch-a", "u", 0, 9), span("watch-b", "u", 2, 9)},
		"two-clusters":    {span("watch-a", "u", 0, 9), span("watch-b", "v", 2, 9)},
		"reinstalled":     {span("watch-a", "u", 0, 9), span("watch-b", "v", 10, 19), span("watch-c", "v", 20, 29)},
		"restored":        {span("watch-a", "u", 0, 9), span(record.RestoredSource+"b", "u", 10, 19)},
		"clock-went-back": {span("watch-a", "u", 0, 90), span(record.ClockSource+"b", "u", 10, 19)},
		"clock-off":       {off},
		"spool-full":      {full},
	} {
		batches[cluster] = &record.Batch{Coverage: spans}
	}
	require.NoError(t, db.Write(t.Context(), batches))
	require.NoError(t, db.Deliver(t.Context(),
		[]store.Delivery{numbered("batches-missing", 1, 2), numbered("late", 1, 2), numbered("late", 5, 6)}))
	require.NoError(t, db.Exec(t.Context(),
		"INSERT INTO batch_runs (cluster, epoch, first, last, since) SELECT 'batches-missing', 'e', 5, 6, now() - 61", nil))

	var want []string
	for _, problem := range []string{
		"batches-missing", "clock-off", "clock-went-back", "reinstalled", "restored", "spool-full", "two-clusters", "two-shippers",
	} {
		want = append(want, problem+" "+problem)
	}
	require.Equal(t, want, storetest.Rows(t, db, "SELECT cluster, problem FROM warnings ORDER BY cluster"))
	messages := storetest.Rows(t, db, "SELECT message FROM warnings ORDER BY cluster")
	require.Contains(t, messages[0], "Batches 3 to 4 ")
	require.Contains(t, messages[1], "3 hours behind")
}
