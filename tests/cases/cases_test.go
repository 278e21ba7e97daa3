// Package cases runs the analyses on the stories in testdata. README.md has the format.
package cases

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/files"
	"github.com/fleetline/fleetline/queries/analysis"
	"github.com/fleetline/fleetline/queries/conclusion"
	"github.com/fleetline/fleetline/queries/export"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/why"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestMain(m *testing.M) { storetest.Run(m) }

// The sections' queries. @x is a time as seconds from 0; $name is the section's argument.
var sections = map[string]string{
	"findings":    "SELECT type, cause, confidence, name, @start, round(duration_seconds, 3), if(end IS NULL, 'open', 'over') FROM findings WHERE cluster = '$cluster' ORDER BY start, name",
	"deletions":   "SELECT name, state, @start, round(duration_seconds, 3), precision, stalled FROM deletions WHERE cluster = '$cluster' ORDER BY start, name",
	"phases":      "SELECT phase, round(duration_seconds, 3), waiting_for FROM deletion_phases WHERE cluster = '$cluster' AND name = '$name' ORDER BY start",
	"holds":       "SELECT finalizer, round(held_seconds, 3), round(alone_seconds, 3) FROM finalizer_waits WHERE cluster = '$cluster' AND name = '$name' ORDER BY finalizer",
	"recreations": "SELECT name, @time, ifNull(toString(round(gap_seconds, 3)), '?'), if(actor = '', '?', actor), if(finding_id = '', 'benign', 'race') FROM recreations WHERE cluster = '$cluster' ORDER BY time, name",
}

// fleet gives every way of running every case a cluster of its own, in one database.
type fleet struct {
	db       *store.Store
	analyser *analysis.Analyser
}

func newFleet(t testing.TB) fleet {
	db := storetest.Open(t)
	return fleet{db, analysis.New(db, analysis.Settings{})}
}

func (f fleet) write(t testing.TB, batches map[string]*record.Batch) {
	require.NoError(t, f.db.Write(t.Context(), batches))
	require.NoError(t, f.analyser.Pass(t.Context()))
}

func merge(into map[string]*record.Batch, cluster string, batches ...record.Batch) {
	if into[cluster] == nil {
		into[cluster] = &record.Batch{}
	}
	for _, batch := range batches {
		into[cluster].Append(batch)
	}
}

func (f fleet) reimport(t *testing.T, into map[string]*record.Batch, cluster string, selection export.Selection) {
	var file bytes.Buffer
	_, err := export.Write(t.Context(), f.db, &file, selection)
	require.NoError(t, err)
	_, err = files.Read(&file, files.Options{Cluster: cluster}, func(cluster string, records record.Batch) error {
		merge(into, cluster, records)
		return nil
	})
	require.NoError(t, err)
}

func (f fleet) findings(t *testing.T, cluster string) []finding.Finding {
	page, err := finding.List(t.Context(), f.db, conclusion.Filter{Cluster: cluster}, "")
	require.NoError(t, err)
	return page.Items
}

// conclusions returns a cluster's documents without what depends on the cluster's name.
func (f fleet) conclusions(t *testing.T, cluster string) []string {
	return storetest.Rows(t, f.db, fmt.Sprintf(`SELECT replaceRegexpAll(replaceAll(doc, cluster, 'C'), '(stall|race|hotloop)-[0-9a-f]{12}', 'ID') AS text FROM (
		SELECT cluster, doc, withdrawn FROM finding_records FINAL UNION ALL SELECT cluster, doc, withdrawn FROM deletion_records FINAL
		UNION ALL SELECT cluster, doc, withdrawn FROM recreation_records FINAL) WHERE cluster = '%s' AND NOT withdrawn ORDER BY text`, cluster))
}

func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	cases := map[string]*txtar.Archive{}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		cases[name], err = txtar.ParseFile(path)
		require.NoError(t, err)
		require.Equal(t, "story", cases[name].Files[0].Name, path)
		require.Equal(t, "findings", cases[name].Files[1].Name, path)
	}
	run(t, cases)
}

func TestRandomStories(t *testing.T) {
	cases := map[string]*txtar.Archive{}
	for seed := range uint64(3) {
		cases[fmt.Sprintf("seed-%02d", seed)] = &txtar.Archive{Files: []txtar.File{{Name: "story", Data: []byte(randomStory(seed))}}}
	}
	run(t, cases)
}

func run(t *testing.T, cases map[string]*txtar.Archive) {
	f, names, stories := newFleet(t), slices.Sorted(maps.Keys(cases)), map[string][]record.Batch{}
	for _, name := range names {
		stories[name] = play(t, string(cases[name].Files[0].Data))
	}
	f.deliver(t, names, stories)

	exports := map[string]*record.Batch{}
	for _, name := range names {
		f.reimport(t, exports, "exported."+name, export.Selection{Cluster: "whole." + name})
		for _, found := range f.findings(t, "whole."+name) {
			names, err := export.EvidenceOf(t.Context(), f.db, found)
			require.NoError(t, err)
			f.reimport(t, exports, "only."+found.ID, export.Selection{Objects: names})
		}
	}
	f.write(t, exports)

	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			for _, section := range cases[name].Files[1:] {
				f.check(t, "whole."+name, section)
			}
			whole := f.conclusions(t, "whole."+name)
			for _, way := range []string{"live.", "shuffled.", "exported."} {
				assert.Equal(t, whole, f.conclusions(t, way+name), way)
			}
			findings := f.findings(t, "whole."+name)
			for _, found := range findings {
				again := f.findings(t, "only."+found.ID)
				assert.Contains(t, verdicts(again), verdicts([]finding.Finding{found})[0], "an export of the finding lacks it")
				// Another loop may have more objects than were exported.
				again = slices.DeleteFunc(again, func(other finding.Finding) bool { return other.Type == finding.HotLoop })
				assert.Subset(t, verdicts(findings), verdicts(again), "an export of one finding invents another")
			}
		})
	}
	assert.Empty(t, storetest.Rows(t, f.db, `SELECT cluster, name FROM deletions AS d LEFT JOIN
		(SELECT cluster, uid, sum(duration_seconds) AS total FROM deletion_phases GROUP BY cluster, uid) AS p USING (cluster, uid)
		WHERE abs(duration_seconds - total) > 1e-6`), "phases that do not add up")
}

func verdicts(findings []finding.Finding) (texts []string) {
	for _, f := range findings {
		texts = append(texts, f.Cause+": "+f.Summary)
	}
	return texts
}

// deliver stores each story at once, in order, and shuffled with repeats. The analyser runs after each round.
func (f fleet) deliver(t *testing.T, names []string, stories map[string][]record.Batch) {
	const rounds = 12
	random := rand.New(rand.NewPCG(1, 2))
	deliveries := make([]map[string]*record.Batch, rounds)
	for round := range deliveries {
		deliveries[round] = map[string]*record.Batch{}
	}
	for _, name := range names {
		merge(deliveries[0], "whole."+name, stories[name]...)
		for i, batch := range stories[name] {
			merge(deliveries[i*rounds/len(stories[name])], "live."+name, batch)
			for range 1 + random.IntN(2) {
				merge(deliveries[random.IntN(rounds)], "shuffled."+name, batch)
			}
		}
	}
	for _, batches := range deliveries {
		f.write(t, batches)
	}
}

func (f fleet) check(t *testing.T, cluster string, section txtar.File) {
	var want []string
	for row := range strings.Lines(string(section.Data)) {
		if row = squeeze(row); row != "" {
			want = append(want, row)
		}
	}
	name, argument, _ := strings.Cut(section.Name, " ")
	if name != "why" {
		require.Contains(t, sections, name)
		sql := strings.NewReplacer("$cluster", cluster, "$name", argument, "@start", offset("start"), "@time", offset("time")).Replace(sections[name])
		assert.Equal(t, want, storetest.Rows(t, f.db, sql), section.Name)
		return
	}
	story, err := why.Explain(t.Context(), f.db, record.Key{Cluster: cluster, Ref: parseRef(argument)}, time.Time{})
	require.NoError(t, err)
	screen := story.Text(100)
	assert.LessOrEqual(t, strings.Count(screen, "\n"), 30, "more than a screen")
	for _, text := range want {
		if unwanted, negated := strings.CutPrefix(text, "!"); negated {
			assert.NotContains(t, squeeze(screen), unwanted)
		} else {
			assert.Contains(t, squeeze(screen), text)
		}
	}
}

func offset(column string) string {
	return fmt.Sprintf("(toUnixTimestamp64Milli(%s) - %d) / 1000", column, zero.UnixMilli())
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }
