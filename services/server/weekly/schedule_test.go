package weekly

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestMain(m *testing.M) { storetest.Run(m) }

func TestEachWeekIsDeliveredOnceAcrossRestartsAndFailures(t *testing.T) {
	var (
		mu       sync.Mutex
		accepted []string
		refusals = []int{http.StatusInternalServerError, http.StatusFound, http.StatusTooManyRequests}
		log      strings.Builder
	)
	webhook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if len(refusals) > 0 {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(refusals[0])
			refusals = refusals[1:]
			return
		}
		var post struct{ Text string }
		assert.NoError(t, json.NewDecoder(request.Body).Decode(&post))
		accepted = append(accepted, strings.Fields(post.Text)[2])
	}))
	defer webhook.Close()
	db, dir := storetest.Open(t), t.TempDir()

	// live runs a service at one time, until its record says that it has nothing left to do.
	live := func(now, latest string) []string {
		at, err := time.Parse(time.DateTime, now)
		require.NoError(t, err)
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		sender := Sender{
			Schedule: Schedule{Dir: dir, Webhook: webhook.URL + "/hunter2", Delay: DefaultDelay}, Store: db,
			Metrics: prometheus.NewRegistry(), Log: zerolog.New(zerolog.SyncWriter(&log)),
			CatchUp: func(context.Context) error { return nil }, Now: func() time.Time { return at }, FirstRetry: time.Millisecond,
		}
		running.Go(func() { sender.Run(ctx) })
		require.Eventually(t, func() bool {
			return len(storetest.Rows(t, db, "SELECT DISTINCT target FROM report_deliveries WHERE week = '"+latest+"'")) == 2
		}, time.Minute, 20*time.Millisecond)
		stop()
		running.Wait()
		assert.Empty(t, sender.due(latest))
		mu.Lock()
		defer mu.Unlock()
		return accepted
	}

	require.Equal(t, []string{"2026-W51"}, live("2026-12-26 12:00:00", "2026-W51"))
	require.Equal(t, []string{"2026-W51"}, live("2026-12-28 05:59:00", "2026-W51"))
	require.Equal(t, []string{"2026-W51", "2026-W52"}, live("2026-12-28 06:00:00", "2026-W52"))
	require.Equal(t, []string{"2026-W51", "2026-W52", "2026-W53", "2027-W01"}, live("2027-01-12 00:00:00", "2027-W01"))
	require.Equal(t, []string{"2027-W02", "2027-W03", "2027-W04", "2027-W05", "2027-W06"}, live("2027-02-16 00:00:00", "2027-W06")[4:])

	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, files, 9*5)
	assert.Equal(t, "fleetline-2026-W51.csv", files[0].Name())
	assert.Equal(t, 3, strings.Count(log.String(), "not delivered yet"))
	assert.NotContains(t, log.String(), "hunter2")
}
