package files

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/object/tree/treetest"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/tests/support/shared"
)

func TestAWatchStream(t *testing.T) {
	clusters, summary, err := read(t, life, east)
	require.NoError(t, err)
	assert.Equal(t, []any{"watch stream", []string{"east"}, 3, second(1), second(3)}, outline(summary))

	records := clusters["east"]
	assert.Equal(t, []record.KindNames{{Kind: "ConfigMap", Plural: "configmaps"}}, records.Kinds)
	assert.Equal(t, []string{"ConfigMap"}, records.Coverage[0].Watched)
	for i, op := range []record.Op{record.OpCreate, record.OpUpdate, record.OpDelete} {
		c := records.Changes[i]
		assert.Equal(t, []any{op, second(i + 1), record.Exact, records.Coverage[0].Source}, []any{c.Op, c.Time, c.Precision, c.Source})
	}
}

func TestAtAndBookmarksOnlyExtendCoverage(t *testing.T) {
	until := func(text string, at time.Time) time.Time {
		options := east
		options.At = at
		return mustRead(t, text, options).Coverage[0].Until
	}
	assert.Equal(t, second(30), until(life, second(30)))
	assert.Equal(t, second(3), until(life, second(2)))
	assert.Equal(t, second(9), until(life+`{"observedAt":"2026-03-02T10:00:09Z","type":"BOOKMARK","object":{}}`, time.Time{}))
}

func TestAWholeFileContinuesItsCutCopy(t *testing.T) {
	cut, whole := mustRead(t, line("ADDED", 1)+line("MODIFIED", 2), east), mustRead(t, life, east)
	assert.Equal(t, cut.Changes, whole.Changes[:2])
	cut.Coverage[0].Until = second(3)
	assert.Equal(t, cut.Coverage, whole.Coverage)
}

func TestAnEventFromBothAPIsCountsOnce(t *testing.T) {
	core := strings.NewReplacer("ConfigMap", "Event", "configmaps", "events").Replace(line("ADDED", 1))
	records := mustRead(t, core+strings.ReplaceAll(core, `"v1`, `"events.k8s.io/v1`), east)
	assert.Len(t, records.Events, 1)
	assert.Equal(t, []string{"Event"}, records.Coverage[0].Watched)
}

func TestAnObjectsOtherFieldsMayHaveAnyShape(t *testing.T) {
	assert.Len(t, mustRead(t, strings.ReplaceAll(life, `"data"`, `"message"`), east).Changes, 3)
}

func TestAnImportedSecretIsRedacted(t *testing.T) {
	secret := strings.NewReplacer("ConfigMap", "Secret", `"größe":"1"`, `"pin":"cGxhbnRlZA=="`).Replace(line("ADDED", 1))
	text := treetest.JSON(t, mustRead(t, secret, east))
	assert.Contains(t, text, `"pin":"redacted:`)
	assert.NotContains(t, text, "cGxhbnRlZA")
}

// recording reads a stream from a real control plane, if the recordings lie beside the repository.
func recording(t *testing.T, name string) map[string][]record.Change {
	text, err := os.ReadFile(shared.Path(t, "recordings/"+name+".watch.jsonl.gz"))
	require.NoError(t, err)
	byName := map[string][]record.Change{}
	for _, c := range mustRead(t, string(text), east).Changes {
		byName[c.Name] = append(byName[c.Name], c)
	}
	return byName
}

func TestRecordedFinalizers(t *testing.T) {
	changes := recording(t, "two-finalizers")["w1"]
	ending := changes[len(changes)-3:]
	assert.Equal(t, []string{"registration-controller", "import-controller"}, ending[0].FinalizerManagers)
	assert.Equal(t, []string{"example.com/alice"}, ending[1].FinalizersRemoved)
	assert.Equal(t, []string{"example.com/bob"}, ending[2].FinalizersRemoved)
	assert.InDelta(t, 17.0, ending[2].Time.Sub(ending[0].Time).Seconds(), 0.05)
	assert.Empty(t, ending[0].Actor+ending[1].Actor+ending[2].Actor)
	assert.Len(t, treetest.Rebuild(t, changes), len(changes))
}

func TestRecordedLoop(t *testing.T) {
	idleWrites := map[string]int{}
	for name, changes := range recording(t, "status-hot-loop") {
		for _, c := range changes {
			if c.Class.Meaningless() && c.Precision != record.Interval {
				idleWrites[name+" "+c.Actor+" "+strings.Join(c.Paths, ",")]++
			}
		}
	}
	assert.Equal(t, map[string]int{"looping registration-controller status.lastUpdateTime": 60}, idleWrites)
}

func TestANewListEndsItsKindsCoverage(t *testing.T) {
	secret := strings.NewReplacer("ConfigMap", "Secret", "u1", "u2").Replace
	createdMeanwhile := strings.NewReplacer("settings", "other", "u1", "u3").Replace(line("ADDED", 899))
	text := line("ADDED", 1) + secret(line("ADDED", 2)) + line("MODIFIED", 3) + createdMeanwhile + line("ADDED",
		900) + line("MODIFIED", 910) + secret(line("MODIFIED", 920))
	records := mustRead(t, text, east)
	covered := map[string][]time.Time{}
	for _, span := range records.Coverage {
		covered[strings.Join(span.Watched, " ")] = append(covered[strings.Join(span.Watched, " ")], span.Since, span.Until)
	}
	assert.Equal(t, map[string][]time.Time{
		"ConfigMap": {second(1), second(3), second(900), second(920)}, "Secret": {second(1), second(920)},
	}, covered)
	relisted := records.Changes[4]
	assert.NotEqual(t, records.Changes[0].Source, relisted.Source)
	assert.Empty(t, relisted.Previous, "versions may lie between")
}
