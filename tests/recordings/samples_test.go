package recordings

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/shared"
	"github.com/fleetline/fleetline/tests/support/suite"
)

func samples(t *testing.T) (folder, answers string) {
	folder = shared.Path(t, "samples")
	text, err := os.ReadFile(filepath.Join(folder, "README.md"))
	require.NoError(t, err)
	return folder, string(text)
}

// Each answer's wording, with the fields of the summary that its groups give.
var answerFields = map[string][]string{
	`(\d+) objects?, (\d+) distinct UID`: {"objects", "objectUids"},
	`terminating (\d+)\*\*`:              {"terminating"},
	`created (\S+Z) to (\S+Z)`:           {"created.since", "created.until"},
	`(\d+) Events, (\d+) distinct UIDs, (\d+) Warning, (\d+) without a last`: {"events", "eventUids", "warnings", "withoutLastTimestamp"},
	`event times (\S+Z) to (\S+Z)`:                                           {"eventTimes.since", "eventTimes.until"},
	`(\d+) rows?, (\d+) Warning, (\d+) occurrence`:                           {"rows", "warnings", "occurrences"},
	`(\d+) audit entr\w+ \((\d+) audit ID`:                                   {"auditEntries", "auditIds"},
	`; times: (\S+Z) to (\S+Z)`:                                              {"since", "until"},
	`^(\d+) files`:                                                           {"files"},
	`^(0) items`:                                                             {"objects"},
}

var tallyFields = map[string]string{
	`distinct UIDs? \(([A-Z][^)]+)\)`: "kinds", `watch events \(([^)]+)\)`: "watchEvents", `verbs: ([^;]+)`: "verbs",
	`stages: ([^;]+)`:            "stages",
	`codes of writes: (\d[^;]+)`: "writeCodes", `files per cluster: ([^;]+)`: "filesByCluster",
}

func TestEverySampleGivesItsCountedAnswers(t *testing.T) {
	suite.FullOnly(t, "it imports dozens of files")
	t.Parallel()
	folder, answers := samples(t)
	binary.Start(t, "serve").AwaitReady()
	taken := time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)
	rows := regexp.MustCompile("(?m)^\\| `([^`]+)` \\|.*\\| ([^|]+) \\|$").FindAllStringSubmatch(answers, -1)
	require.Greater(t, len(rows), 30)
	for i, row := range rows {
		path, answer := row[1], row[2]
		summary := gjson.Get(binary.Output(t, "import", "-o", "json", "--cluster", fmt.Sprint("sample-", i),
			"--at", taken.Format(time.RFC3339), filepath.Join(folder, path)), "inputs.0")
		checked := 0
		for pattern, fields := range answerFields {
			match := regexp.MustCompile(pattern).FindStringSubmatch(answer)
			for j := 0; match != nil && j < len(fields); j++ {
				// --at extends a log's coverage.
				if checked++; fields[j] != "until" {
					assert.Equal(t, match[j+1], regexp.MustCompile(`\.\d+Z`).ReplaceAllString(summary.Get(fields[j]).String(), "Z"),
						"%s of %s", fields[j], path)
				}
			}
		}
		for pattern, field := range tallyFields {
			if match := regexp.MustCompile(pattern).FindStringSubmatch(answer); match != nil {
				want := map[string]any{}
				for item := range strings.SplitSeq(match[1], ", ") {
					name, count, _ := strings.Cut(item, " ")
					want[name], _ = strconv.ParseFloat(count, 64)
				}
				assert.Equal(t, want, summary.Get(field).Value(), "%s of %s", field, path)
			}
		}
		if match := regexp.MustCompile(`last seen (?:from (\w+) to )?(\w+) ago`).FindStringSubmatch(answer); match != nil {
			oldest, _ := time.ParseDuration(cmp.Or(match[1], match[2]))
			newest, _ := time.ParseDuration(match[2])
			assert.Equal(t, []time.Duration{oldest, newest},
				[]time.Duration{taken.Sub(summary.Get("lastSeen.since").Time()), taken.Sub(summary.Get("lastSeen.until").Time())}, path)
		}
		assert.NotZero(t, checked, "no answer for %s was understood", path)
	}
}

func TestBothEventAPIsGiveTheSameEvents(t *testing.T) {
	folder, _ := samples(t)
	binary.Output(t, "import", "--cluster", "lab", folder+"/event-list/harvester-core-v1.yaml",
		folder+"/event-list/harvester-events-k8s-io-v1.yaml")
	assert.Equal(t, []string{"8,0"}, rows(t, "SELECT count(), countIf(reporter IN ('null', '')) FROM events"))
}

func TestSuccessiveGathersAreAHistoryWithoutDeletions(t *testing.T) {
	folder, _ := samples(t)
	binary.Start(t, "serve").AwaitReady()
	for _, name := range []string{"relocated", "failedover", "relocating"} {
		binary.Output(t, "import", folder+"/fleet-gather/application-"+name+".tar.gz")
	}
	assert.Equal(t, []string{"0,0,0,101,3"},
		rows(t, `SELECT (SELECT count() FROM deletions), (SELECT count() FROM recreations), (SELECT count() FROM findings),
		(SELECT count() FROM objects), (SELECT count() FROM clusters)`))
	assert.Equal(t, []string{"baseline,0", "update,1", "update,1"},
		rows(t, "SELECT op, has(paths, 'status.phase') FROM changes WHERE kind = 'DRPlacementControl' ORDER BY time"))
}

func TestPodsInTheirGracePeriodAreNoStall(t *testing.T) {
	folder, _ := samples(t)
	binary.Output(t, "import", "--cluster", "lab", folder+"/object-dump/pods-terminating-sonobuoy.json",
		folder+"/object-dump/pod-marked-for-deletion.yaml",
		folder+"/watch-stream/deployment-rollout.yaml")
	assert.Equal(t, []string{"7,0"}, rows(t, "SELECT count(), countIf(stalled) FROM deletions WHERE state = 'open'"))
}
