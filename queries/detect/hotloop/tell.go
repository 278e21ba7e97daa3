package hotloop

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// unknown stands for a writer in a Loop's figures.
const unknown = "unknown"

// proof is what shows a run to be a loop. It tells the part of the finding that belongs to its cause.
type proof interface{ tell(*telling) }

// telling is a finding as it is being worded.
type telling struct {
	finding.Finding
	*episode
}

func (e *episode) finding() finding.Finding {
	s, onset := e.subject, e.runs[0]
	t := &telling{episode: e, Finding: finding.Finding{
		ID:   finding.ID(finding.HotLoop, onset.Cluster, onset.UID, cmp.Or(onset.firstVersion, e.kind.Kind+wording.Time(onset.first))),
		Type: finding.HotLoop, Cluster: s.Cluster, Subject: s.Ref,
		Start: onset.first, DurationSeconds: e.last.Sub(onset.first).Seconds(), Confidence: finding.Observed,
		Actors: slices.Clone(s.Actors),
		Loop: &finding.Loop{
			Paths: s.Paths, Writer: cmp.Or(s.Actors[0], unknown), WritesPerSecond: rounded(s.rate()), Writes: s.writes,
			Objects: len(e.objects), TotalPerSecond: rounded(e.totalRate()), Shared: e.shared, Spared: e.spared,
		},
	}}
	if e.over() {
		t.End = &e.last
	}
	for _, object := range e.objects {
		t.Related, t.Actors = append(t.Related, object.Key), append(t.Actors, object.writers...)
	}
	s.tell(t)
	t.others()
	t.fleet()
	t.aftermath()
	t.gaps()
	if s.Class == record.ClassNoOp {
		// They have audit IDs in place of versions.
		for i := range t.Evidence {
			t.Evidence[i].ResourceVersion = ""
		}
		t.NextSteps = append(t.NextSteps, "See the requests: "+wording.Requests(s.Key))
	} else if s.Shape != creating {
		t.NextSteps = append(t.NextSteps,
			"See the writes: "+wording.Fleetline("history", s.Key, "--since", wording.Time(record.Later(s.first, s.last.Add(-stray)))))
	}
	return t.Tidy()
}

func (t *telling) tense(present, past string) string {
	if t.End == nil {
		return present
	}
	return past
}

func (t *telling) observed(at time.Time, object record.Key, version, text string) {
	t.Evidence = append(t.Evidence,
		finding.Evidence{Time: at, Confidence: finding.Observed, Object: object, ResourceVersion: version, Text: text})
}

func (t *telling) latest() {
	s := t.subject
	t.observed(s.last, s.Key, s.lastVersion, fmt.Sprintf("the latest of %d such writes to %s", s.writes, s.Ref))
}

func (t *telling) unnamedWriter(actors ...string) {
	if slices.Contains(actors, "") {
		t.Unknowns = append(t.Unknowns, "Who writes it: managedFields do not show that.")
	}
}

func (t *telling) others() {
	var copies int
	for _, object := range t.objects {
		if t.originals[object.Key] == t.subject.WithoutUID() {
			copies++
		}
	}
	if original, isCopy := t.originals[t.subject.Key]; isCopy {
		t.Summary += fmt.Sprintf(" It is a copy of %s, which is in no such loop.", original.Ref)
	}
	var others []string
	if copies == 1 {
		others = append(others, "its copy in another namespace")
	} else if copies > 1 {
		others = append(others, fmt.Sprintf("its %d copies in other namespaces", copies))
	}
	if rest := len(t.objects) - 1 - copies; rest > 0 {
		others = append(others, wording.Count(rest, "other object")+" of its kind")
	}
	if len(others) > 0 && t.subject.Shape != spread {
		t.Summary += fmt.Sprintf(" The same goes for %s: %s in all.", wording.List(others), perSecond(t.totalRate()))
	}
}

func clusterNames(c finding.Clusters) string {
	const most = 3
	if c.Count > most+1 {
		return wording.List(append(c.Names[:most:most], fmt.Sprintf("%d more clusters", c.Count-most)))
	}
	return wording.List(c.Names)
}

func (t *telling) fleet() {
	if t.shared.Count > 0 {
		t.Summary += fmt.Sprintf(" The same pattern %s on %s.", t.tense("shows", "showed"), clusterNames(t.shared))
	}
	if t.spared.Count > 0 {
		t.Summary += fmt.Sprintf(" The same object %s in no loop on %s.", t.tense("is", "was"), clusterNames(t.spared))
		t.NextSteps = append(t.NextSteps, fmt.Sprintf("Compare the writer's version and settings with those on %s.", t.spared.Names[0]))
	}
}

func (t *telling) aftermath() {
	switch after := t.after; {
	case after == nil:
	case after.watched() >= Window/2:
		t.Loop.After = after.figures()
		since := fmt.Sprintf("%s in the next %s",
			wording.Count(after.updates, "write"), wording.Duration(after.watched().Round(time.Second)))
		t.Summary += fmt.Sprintf(" Before it ended: %s. After: %s.", perSecond(t.subject.rate()), since)
		t.observed(after.Until, t.subject.Key, "", fmt.Sprintf("%s has had %s since the loop",
			t.subject.Ref, wording.Count(after.updates, "write")))
	case after.life.Gone != nil:
		t.Summary += " It ended as the object was deleted."
	}
}

func (t *telling) gaps() {
	// Had the loop been running, its first write would come within one beat of the start of coverage.
	beat := time.Duration(float64(time.Second) / max(t.subject.rate(), 1/Window.Seconds()))
	if len(t.covered.Gaps(t.kind.GroupKind(), t.Start.Add(-beat*3/2), t.Start)) > 0 {
		t.Unknowns = append(t.Unknowns, "Whether it began earlier: the recording starts just before its first write.")
	}
	if unwatched := t.unwatched(); unwatched > time.Second {
		t.Unknowns = append(t.Unknowns, fmt.Sprintf("Whether it went on for the %s in which it was not being recorded.",
			wording.Duration(unwatched)))
	}
}

func (r *run) extent() string {
	return fmt.Sprintf("%s in %s, from %s", wording.Count(r.writes, "write"), wording.Duration(r.looped), wording.Time(r.first))
}

func writerName(actor string) string { return cmp.Or(actor, "an unknown writer") }

func addressee(actor string) string { return cmp.Or(actor, "its writer") }

func perSecond(rate float64) string {
	if rate < 0.95 {
		return fmt.Sprintf("%.0f times a minute", rate*60)
	}
	return fmt.Sprintf("%.1f times a second", rate)
}

// rounded has three significant digits.
func rounded(rate float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(rate, 'g', 3, 64), 64)
	return short
}
