package hotloop

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/phrase"
	"github.com/fleetline/fleetline/schema/record"
)

// episode is one finding: runs of one kind and pattern with no quiet Window between them.
type episode struct {
	runs    []run
	last    time.Time
	covered *coverage.Cluster
}

// quietBy counts only time that was watched, so a gap neither ends a loop nor starts another.
func (e *episode) quietBy(t time.Time) bool {
	return e.covered.Covered(e.runs[0].GroupKind(), e.last, t) > Window
}

// episodes takes the runs of one kind.
func episodes(runs []run, covered *coverage.Cluster) []*episode {
	slices.SortFunc(runs, func(a, b run) int { return cmp.Or(a.first.Compare(b.first), a.Compare(b.Key)) })
	var all []*episode
	latest := map[string]*episode{}
	for _, r := range runs {
		e := latest[r.digest()]
		if e == nil || e.quietBy(r.first) {
			e = &episode{covered: covered}
			all, latest[r.digest()] = append(all, e), e
		}
		e.runs, e.last = append(e.runs, r), coverage.Later(e.last, r.last)
	}
	return all
}

// tally adds up one object's runs.
type tally struct {
	run
	intervals uint64
	looped    time.Duration
}

// busiestFirst returns a tally for each object.
func (e *episode) busiestFirst() []*tally {
	tallies := map[record.Key]*tally{}
	for _, r := range e.runs {
		t := tallies[r.Key]
		if t == nil {
			t = &tally{run: r}
			tallies[r.Key] = t
		} else {
			t.absorb(r)
		}
		t.intervals, t.looped = t.intervals+r.writes-1, t.looped+r.last.Sub(r.first)
	}
	return slices.SortedFunc(maps.Values(tallies), func(a, b *tally) int { return cmp.Or(cmp.Compare(b.writes, a.writes), a.Compare(b.Key)) })
}

// rate has three significant digits.
func (t *tally) rate() float64 {
	exact := float64(t.intervals) / max(t.looped, time.Millisecond).Seconds()
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(exact, 'g', 3, 64), 64)
	return rounded
}

func (e *episode) loop() Loop {
	kind, now := e.runs[0].GroupKind(), e.covered.Now()
	l := Loop{Finding: e.finding(), EndsNotBefore: coverage.Later(e.last, now).Add(Window - e.covered.Covered(kind, e.last, now))}
	if l.End != nil {
		now = e.last
	}
	if gaps := e.covered.Gaps(kind, l.Start.Add(-Window), now); len(gaps) > 0 {
		l.UnsureUntil = gaps[len(gaps)-1].Until
	}
	return l
}

func (e *episode) finding() finding.Finding {
	objects, onset := e.busiestFirst(), e.runs[0]
	busiest := objects[0]
	f := finding.Finding{
		ID:   finding.ID(finding.HotLoop, onset.Cluster, onset.UID, onset.firstVersion),
		Type: finding.HotLoop, Cause: string(onset.Class), Cluster: busiest.Cluster, Subject: busiest.Ref,
		Start: onset.first, DurationSeconds: e.last.Sub(onset.first).Seconds(), Confidence: finding.Observed,
		Loop: &finding.Loop{Paths: onset.Paths, Writer: cmp.Or(onset.Actor, "unknown"), WritesPerSecond: busiest.rate(), Writes: busiest.writes, Objects: len(objects)},
	}
	is := "is being"
	if e.quietBy(e.covered.Now()) {
		f.End, is = &e.last, "was"
	}
	for _, object := range objects {
		f.Related, f.Actors = append(f.Related, object.Key), append(f.Actors, object.actors...)
	}

	writer, paths := cmp.Or(onset.Actor, "an unknown writer"), phrase.List(onset.Paths)
	change, remedy := "only the time in "+paths, "compare without "+paths+", and write only when something else has changed"
	if onset.Class == record.ClassOrder {
		change, remedy = "only the order of "+paths, "sort "+paths+" before it compares and writes"
	}
	f.Summary = fmt.Sprintf("%s %s rewritten %s by %s, changing %s: %s in %s, from %s.", busiest, is, perSecond(busiest.rate()), writer, change,
		phrase.Count(busiest.writes, "write"), phrase.Duration(busiest.looped), phrase.Time(busiest.first))
	if len(objects) > 1 {
		f.Summary += fmt.Sprintf(" The same goes for %s of its kind.", phrase.Count(len(objects)-1, "other object"))
	}
	f.Evidence = []finding.Evidence{
		{Time: onset.first, Confidence: finding.Observed, Object: onset.Key, ResourceVersion: onset.firstVersion,
			Text: fmt.Sprintf("the loop's first recorded write: %s changes %s of %s", writer, change, onset)},
		{Time: busiest.last, Confidence: finding.Observed, Object: busiest.Key, ResourceVersion: busiest.lastVersion,
			Text: fmt.Sprintf("the latest of %d such writes to %s", busiest.writes, busiest)},
	}
	f.Unknowns = e.unknowns(busiest)
	f.NextSteps = []string{
		fmt.Sprintf("Have %s %s.", cmp.Or(onset.Actor, "its writer"), remedy),
		"See the writes: " + phrase.Fleetline("history", busiest.Key, "--since", phrase.Time(coverage.Later(busiest.first, busiest.last.Add(-stray)))),
	}
	return f.Tidy()
}

func perSecond(rate float64) string {
	if rate < 0.95 {
		return fmt.Sprintf("%.0f times a minute", rate*60)
	}
	return fmt.Sprintf("%.1f times a second", math.Round(rate*10)/10)
}

func (e *episode) unknowns(busiest *tally) []string {
	var texts []string
	onset := e.runs[0]
	if onset.Actor == "" {
		texts = append(texts, "Who writes it: managedFields do not show that.")
	}
	// Had the loop been running, its first write would come within one beat of the start of coverage.
	beat := time.Duration(float64(time.Second) / max(busiest.rate(), 1/Window.Seconds()))
	if len(e.covered.Gaps(onset.GroupKind(), onset.first.Add(-beat*3/2), onset.first)) > 0 {
		texts = append(texts, "Whether it began earlier: the recording starts just before its first write.")
	}
	if unwatched := coverage.Total(e.covered.Gaps(onset.GroupKind(), onset.first, coverage.Earlier(e.last, e.covered.Now()))); unwatched > time.Second {
		texts = append(texts, fmt.Sprintf("Whether it went on for the %s in which it was not being recorded.", phrase.Duration(unwatched)))
	}
	return texts
}
