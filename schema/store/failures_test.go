package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestAFailureToWatchHoldsUntilAShipperSendsNewerCoverage(t *testing.T) {
	at := func(minute int) time.Time { return sundayNight.Add(time.Duration(minute) * time.Minute) }
	covered := func(source string, until int, offset time.Duration) []record.Coverage {
		return []record.Coverage{{
			Source: source, Span: "1", Since: at(-600), Until: at(until).Add(offset), ClockOffsetMillis: offset.Milliseconds(),
		}}
	}
	// The older report comes second, as when a batch is sent again.
	failures := []record.Failure{{Since: at(1), Until: at(5), Message: "newer"}, {Since: at(1), Until: at(2), Message: "older"}}
	db, batches := storetest.Open(t), map[string]*record.Batch{}
	for cluster, spans := range map[string][]record.Coverage{
		"never-recorded":      nil,
		"stopped":             covered("watch-a", 1, 0),
		"stopped-clock-ahead": covered("watch-a", 1, time.Hour),
		"imported-since":      covered("snapshot-a", 9, 0),
		"mended":              covered("watch-b", 6, 0),
		"mended-clock-behind": covered("watch-b", 6, -time.Hour),
	} {
		batches[cluster] = &record.Batch{Coverage: spans, Failures: failures}
	}
	require.NoError(t, db.Write(t.Context(), batches))
	require.Equal(t, []string{"imported-since newer", "never-recorded newer", "stopped newer", "stopped-clock-ahead newer"},
		storetest.Rows(t, db, "SELECT cluster, message FROM warnings WHERE problem = 'watch-failing' ORDER BY cluster"))
}
