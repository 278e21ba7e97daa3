package files

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAStreamWithoutReceiptsGoesByItsObjectsOwnTimes(t *testing.T) {
	version := 0
	event := func(action, name string, created int, metadata, status string) string {
		version++
		return indented(t, fmt.Sprintf(`{"type":%q,"object":{"apiVersion":"v1","kind":"Pod",`+
			`"metadata":{"name":%q,"uid":%[2]q,"resourceVersion":"%d","creationTimestamp":%q%s},"status":{%s}}}`+"\n",
			action, name, version, second(created).Format(time.RFC3339), metadata, status))
	}
	const asked = `,"deletionTimestamp":"2026-03-02T10:00:50Z","deletionGracePeriodSeconds":30`
	stream := strings.Join([]string{
		event("ADDED", "a", -3600, `,"finalizers":["x"]`, ""),
		event("MODIFIED", "a", -3600, `,"finalizers":["x"]`, `"lastUpdateTime":"2026-03-02T10:00:10Z","nextTime":"2030-01-01T00:00:00Z"`),
		event("MODIFIED", "a", -3600, asked+`,"finalizers":["x"]`, ""),
		event("MODIFIED", "a", -3600, asked, ""),
		event("DELETED", "a", -3600, asked, ""),
		event("ADDED", "b", 900, "", ""),
		event("MODIFIED", "b", 900, `,"labels":{"c":"d"}`, ""),
	}, "")
	records := mustRead(t, stream, east)
	var dated []string
	for _, c := range records.Changes {
		dated = append(dated, fmt.Sprint(c.Op, " ", c.Precision, " ", c.Earliest.Format("04:05 "), c.Time.Format("15:04:05")))
	}
	assert.Equal(t, []string{
		"baseline interval 00:00 09:00:00", "update second 00:00 10:00:10", "update second 00:00 10:00:20",
		// The object is not known to have lasted until the next time that the stream shows.
		"update interval 00:20 10:00:20", "delete interval 00:20 10:15:01",
		"create second 00:00 10:15:00", "update interval 15:00 10:15:00",
	}, dated)
	assert.Equal(t, []time.Time{second(10), second(900)}, []time.Time{records.Coverage[0].Since, records.Coverage[0].Until})
}
