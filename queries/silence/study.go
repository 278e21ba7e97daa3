// Package silence finds controllers that wrote regularly and have stopped, while their cluster is still recorded.
//
// A coarse table of when each field was written gives the long pauses. Only those are examined write by write.
package silence

import (
	_ "embed"
	"maps"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/inquiry"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// ControllerSilent is the cause of every silence.
const ControllerSilent = "controller-silent"

// anyKind is the target for all of a cluster's writes. Subjects looks for it.
const anyKind = "any write"

//go:embed subjects.sql
var subjectsSQL string

// Study judges the regular writers of each kind on each cluster.
type Study struct{}

// Topic implements inquiry.Study.
func (Study) Topic() string { return "silence" }

// Subjects implements inquiry.Study.
func (s Study) Subjects(q *inquiry.Inquiry, touches []store.Touch) (kinds []record.Key, _ error) {
	written := map[record.Key]time.Time{}
	for _, touch := range touches {
		kind := record.Key{Cluster: touch.Cluster, Ref: record.Ref{Group: touch.Group, Kind: touch.Kind}}
		if since, seen := written[kind]; touch.Topic == store.TouchWrites && (!seen || touch.Since.Before(since)) {
			written[kind] = touch.Since
		}
	}
	fields := func(k record.Key) []any { return []any{k.Cluster, k.Kind, k.Group, written[k].UnixMicro()} }
	for some, news := range store.Tuples(slices.Collect(maps.Keys(written)), fields) {
		earliest := slices.MinFunc(some, func(a, b record.Key) int { return written[a].Compare(written[b]) })
		found, err := store.Select(q.Ctx, q.DB, subjectsSQL, store.Params{
			"news": news, "earliest": written[earliest].UnixMicro(), "paths": cataloguedPaths(q),
			"topic": s.Topic(), "anyKind": anyKind, "least": q.SilentAfter.Microseconds(),
		}, store.KeyColumns)
		if err != nil {
			return nil, err
		}
		kinds = append(kinds, found...)
	}
	return kinds, nil
}

// Judge implements inquiry.Study.
func (Study) Judge(q *inquiry.Inquiry, kinds []record.Key) (map[record.Key]*inquiry.Verdict, error) {
	var clusters []string
	for _, kind := range kinds {
		clusters = append(clusters, kind.Cluster)
	}
	// Read later, coverage could vouch for a time whose writes were missed.
	if err := q.World.ReadCoverage(q.Ctx, clusters...); err != nil {
		return nil, err
	}
	writers, err := readWriters(q, kinds)
	verdicts := map[record.Key]*inquiry.Verdict{}
	for kind := range writers {
		v := &inquiry.Verdict{Interests: inquiry.Interests{}}
		for _, w := range writers[kind] {
			judge(q, w, v)
		}
		verdicts[kind] = v
	}
	return verdicts, err
}

func judge(q *inquiry.Inquiry, w *writer, v *inquiry.Verdict) {
	covered := q.World.CoverageOf(w.Cluster).WithoutAudit()
	first, last, now := w.slots[0], w.slots[len(w.slots)-1].Add(slot), covered.Now()
	// Subjects passes over a kind that is due soon, so one that is being written must always be.
	if last.Add(q.SilentAfter).After(now) {
		v.At(coverage.Later(now, first).Add(q.SilentAfter))
	}
	for _, p := range w.pauses(q.SilentAfter) {
		e := examination{Inquiry: q.Fork(), writer: w, pause: p, covered: covered, verdict: v}
		for _, f := range e.silences() {
			// One write may advance several fields.
			if !slices.ContainsFunc(v.Findings, func(other finding.Finding) bool { return sameIncident(f, other) }) {
				v.Findings = append(v.Findings, f)
			}
		}
	}
}

func sameIncident(a, b finding.Finding) bool {
	until := func(f finding.Finding) time.Time {
		return f.Start.Add(time.Duration(f.DurationSeconds * float64(time.Second)))
	}
	return slices.Equal(a.Actors, b.Actors) && a.Start.Before(until(b)) && b.Start.Before(until(a))
}
