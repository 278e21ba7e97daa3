package imports

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetline/fleetline/queries/answer/why"
	"github.com/fleetline/fleetline/tests/support/binary"
)

func TestAnEventFromSeveralSourcesCountsOnce(t *testing.T) {
	t.Parallel()
	binary.Start(t, "serve").AwaitReady()
	table := func(taken time.Duration, rows ...string) string {
		text := "NAMESPACE   LAST SEEN   TYPE   REASON   OBJECT   MESSAGE\n"
		for _, row := range rows {
			cells := strings.Split(row, "|")
			text += fmt.Sprintf("%s   %s   Warning   %s   pod/web   it failed\n", cells[0], cells[1], cells[2])
		}
		return save(t, text, taken)
	}
	event := func(reason, uid string, count int, first, last time.Duration) string {
		return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Event", "type": "Warning", "reason": %q, "message": "it failed", "count": %d,
			"metadata": {"name": "web.%[1]s", "namespace": "shop", "uid": %[3]q, "resourceVersion": "7"},
			"firstTimestamp": %q, "lastTimestamp": %q,
			"involvedObject": {"apiVersion": "v1", "kind": "Pod", "namespace": "shop", "name": "web"}}`+"\n",
			reason, count, uid, at(first), at(last))
	}
	files := []string{
		table(0, "shop|30s|Once", "shop|40s|Twins", "shop|40s|Twins", "shop|50s|Series", "shop|20s|Again", "shop|10s|Here",
			"shop|5s|Dumped"),
		table(20*time.Minute, "shop|20m|Once", "shop|20m|Twins", "shop|20m|Twins", "shop|20m|Twins", "shop|19m|Series", "shop|5m|Again",
			"other|20m|Here", "shop|20m|Dumped"),
		save(t, event("Series", "e1", 9, -time.Minute, 2*time.Minute)+event("Dumped", "e2", 1, -5*time.Second, -5*time.Second),
			3*time.Minute),
		save(t, event("Dumped", "", 1, -5*time.Second, -5*time.Second), time.Minute),
	}
	for _, cluster := range []string{"forwards", "backwards"} {
		for _, file := range files {
			binary.Output(t, "import", "--cluster", cluster, file)
		}
		slices.Reverse(files)
		assert.Equal(t, []string{"Again,2,2", "Dumped,1,1", "Here,2,2", "Once,1,1", "Series,1,9", "Twins,3,3"},
			rows(t, "SELECT reason, count(), sum(count) FROM events WHERE cluster = '"+cluster+"' GROUP BY reason ORDER BY reason"),
			cluster)
		assert.Equal(t, []string{"e2,0", "e1,0"},
			rows(t, "SELECT uid, time - earliest FROM events WHERE cluster = '"+cluster+"' AND name != '' ORDER BY reason"))
		assert.Len(t, binary.JSON[why.Story](t, "why", "pod/web", "-n", "shop", "--cluster", cluster).Events, 9)
	}

	// At another time, the second table shows other Events.
	binary.Output(t, "import", "--cluster", "forwards", files[1], "--at", at(48*time.Hour))
	assert.Equal(t, []string{"15"}, rows(t, "SELECT count() FROM events WHERE cluster = 'forwards'"))
}

func TestASecondTableOfTheSameDetachChangesNoVerdict(t *testing.T) {
	t.Parallel()
	binary.Start(t, "serve").AwaitReady()
	const verdict = "SELECT cause, toUnixTimestamp(start), duration_seconds, summary, (SELECT count() FROM events) FROM findings"
	load(t, save(t, detach("5m30s", "30s"), 0))
	want := rows(t, verdict)
	load(t, save(t, detach("25m", "20m"), 20*time.Minute))
	assert.Equal(t, want, rows(t, verdict))
}
