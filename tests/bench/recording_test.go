package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/engine"
	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/tests/support/binary"
)

// BenchmarkRecording stores a week of one site's watches, and times that and weighs the result.
func BenchmarkRecording(b *testing.B) {
	events := watched(b, size(7*24*time.Hour, 6*time.Hour), 4)
	var lines []byte
	for i := range events {
		// Sloop keeps one version for each name and instant.
		events[i].at = events[i].at.Add(time.Duration(i % 1000))
		lines = fmt.Appendf(lines, "{\"observedAt\":%q,\"type\":%q,\"object\":%s}\n",
			events[i].at.Format(time.RFC3339Nano), events[i].action, events[i].object)
	}
	file := filepath.Join(b.TempDir(), "week.jsonl")
	require.NoError(b, os.WriteFile(file, lines, 0o600))
	show("events, MB of JSON", fmt.Sprint(len(events), ", ", len(lines)/1e6))

	binary.Output(b, "version") // This builds it.
	var ours samples
	var data string
	for range rounds() {
		data = b.TempDir()
		ours.add(float64(len(events)) / seconds(func() { binary.Output(b, "import", "--data", data, "--cluster", "site", file) }))
		stored := binary.Output(b, "sql", "--data", data, "-o", "csv",
			"SELECT (SELECT count() FROM changes) + (SELECT count() FROM events) AS n")
		require.Equal(b, fmt.Sprint("n\n", len(events), "\n"), stored)
	}
	bytes, logged := weigh(b, data, events)
	show("import, with the engine's start and the analysis, events/s", ours)
	show("all tables, bytes an event", bytes/float64(len(events)))
	show("whole JSON in time order, ZSTD(1), bytes an event", logged/float64(len(events)))
	show("ratio", bytes/logged, atMost(bytes/logged, 1.0/3))

	program := os.Getenv("FLEETLINE_BENCH_SLOOP")
	if program == "" {
		show("Sloop", "skipped: FLEETLINE_BENCH_SLOOP does not name its binary")
		return
	}
	var theirs, theirBytes samples
	playback := writePlayback(b, events)
	for range rounds() {
		took, size := playInSloop(b, program, playback, len(events))
		theirs.add(float64(len(events)) / took)
		theirBytes.add(size / float64(len(events)))
	}
	show("Sloop, events/s", theirs)
	show("ratio", ours.median()/theirs.median(), atLeast(ours.median()/theirs.median(), 20))
	show("Sloop, bytes an event", theirBytes)
	share := bytes / float64(len(events)) / theirBytes.median()
	show("ratio", share, atMost(share, 0.1))
}

// weigh merges a store, and puts the same events in a table such as a log pipeline has.
func weigh(b *testing.B, data string, events []watchEvent) (ours, logged float64) {
	embedded, err := engine.Open(filepath.Join(data, "clickhouse"))
	require.NoError(b, err)
	defer embedded.Close()
	db, err := store.OpenEmbedded(embedded, store.DefaultDatabase)
	require.NoError(b, err)
	require.NoError(b, db.Exec(b.Context(),
		`CREATE TABLE log (time DateTime64(6) CODEC(Delta, ZSTD(1)), type LowCardinality(String), body String CODEC(ZSTD(1)))
		ENGINE = MergeTree PARTITION BY toDate(time) ORDER BY time`, nil))
	var rows [][]any
	for _, e := range events {
		rows = append(rows, []any{e.at, e.action, string(e.object)})
	}
	require.NoError(b, db.Insert(b.Context(), "log (time, type, body)", rows))
	const parts = " FROM system.parts WHERE active AND database = currentDatabase()"
	for _, table := range storetest.Rows(b, db, "SELECT DISTINCT table"+parts) {
		require.NoError(b, db.Exec(b.Context(), "OPTIMIZE TABLE "+table+" FINAL", nil))
	}
	b.Log(storetest.Rows(b, db, "SELECT table, sum(bytes_on_disk) AS bytes"+parts+" GROUP BY table ORDER BY bytes DESC LIMIT 7"))
	_, err = fmt.Sscan(storetest.Rows(b, db, "SELECT sumIf(bytes_on_disk, table != 'log'), sumIf(bytes_on_disk, table = 'log')"+parts)[0],
		&ours, &logged)
	require.NoError(b, err)
	return ours, logged
}

func writePlayback(b *testing.B, events []watchEvent) string {
	type object = map[string]any
	var records []object
	for _, e := range events {
		records = append(records, object{
			"timestamp": object{"seconds": e.at.Unix(), "nanos": e.at.Nanosecond()}, "kind": gjson.GetBytes(e.object, "kind").Str,
			"watchType": map[string]int{"ADDED": 0, "MODIFIED": 1, "DELETED": 2}[e.action], "payload": string(e.object),
		})
	}
	text, err := json.Marshal(object{"Data": records})
	require.NoError(b, err)
	path := filepath.Join(b.TempDir(), "playback.json")
	require.NoError(b, os.WriteFile(path, text, 0o600))
	return path
}

var sloopProgress = regexp.MustCompile(`(?m)^sloop_processing_watchtable_updatecount(?:\{.*\})? (\S+)$`)

func playInSloop(b *testing.B, program, playback string, events int) (took, bytes float64) {
	dir, address := b.TempDir(), binary.ClosedAddress(b)
	host, port, _ := net.SplitHostPort(address)
	var sloop *binary.Process
	took = seconds(func() {
		sloop = binary.Command{Program: program}.Launch(b, "--playback-file="+playback, "--disable-kube-watch",
			"--allow-privileged-access=false", "--context=lab",
			"--bind-address="+host, "--port="+port, "--store-root="+dir, "--disable-store-manager",
			"--badger-sync-writes=false", "--keep-minor-node-updates")
		for done := 0.0; done < float64(events); time.Sleep(100 * time.Millisecond) {
			require.False(b, sloop.Exited(), sloop.Stderr())
			if response, err := http.Get("http://" + address + "/metrics"); err == nil {
				text, _ := io.ReadAll(response.Body)
				require.NoError(b, response.Body.Close())
				require.True(b, strings.HasPrefix(response.Status, "200"), response.Status)
				if match := sloopProgress.FindSubmatch(text); match != nil {
					done, _ = strconv.ParseFloat(string(match[1]), 64)
				}
			}
		}
	})
	sloop.Signal(syscall.SIGTERM)
	sloop.Wait()
	return took, onDisk(b, dir)
}
