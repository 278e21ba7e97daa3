// Package drift finds where a hub and a managed cluster disagree for longer than propagation takes.
package drift

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/hublink"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// The causes of drift.
const (
	StaleStatus = "stale-status"
	Missing     = "missing-on-managed"
	Orphaned    = "orphaned-on-managed"
)

// discrepancy is one thing on one site that has long been other than the hub says.
type discrepancy struct {
	hublink.Tally
	site *hublink.Site
	// hub is the object that says so, and there the one that differs.
	hub   record.Ref
	there record.Key
	// detail completes the summary.
	detail string
	// fields are what the sides differ in, as of two versions where there are any.
	fields                   []finding.Field
	hubVersion, thereVersion string
	evidence                 []finding.Evidence
	actors                   []string
	related                  []record.Key
	unknowns                 []string
	inferred                 bool
}

func (d discrepancy) start() time.Time { return d.Counted[0].Since }

// episode is the discrepancies of one cause that overlap in time, the earliest first.
type episode struct {
	*hublink.Source
	all []discrepancy
}

// Explain gives one finding for each cause and episode, however many resources and clusters share it.
func Explain(s *hublink.Source) (findings []finding.Finding) {
	for _, cause := range []struct {
		name     string
		find     func(*hublink.Source, *hublink.Site) []discrepancy
		describe func(episode, *finding.Finding)
	}{{StaleStatus, staleStatuses, describeStale}, {Missing, missingResources, describeMissing}, {Orphaned, orphans, describeOrphans}} {
		var found []discrepancy
		for _, site := range s.Sites {
			if site.Cluster != "" {
				found = append(found, cause.find(s, site)...)
			}
		}
		for _, e := range episodes(s, found) {
			f := e.finding(cause.name)
			cause.describe(e, &f)
			findings = append(findings, f.Tidy())
		}
	}
	return findings
}

func episodes(s *hublink.Source, found []discrepancy) (all []episode) {
	slices.SortFunc(found, func(a, b discrepancy) int { return cmp.Or(a.start().Compare(b.start()), a.there.Compare(b.there)) })
	var until time.Time
	for _, d := range found {
		if len(all) == 0 || d.start().After(until) {
			all = append(all, episode{Source: s})
		}
		all[len(all)-1].all, until = append(all[len(all)-1].all, d), record.Later(until, d.Span.Until)
	}
	return all
}

// Evidence is given for this many discrepancies.
const shown = 2

func (e episode) finding(cause string) finding.Finding {
	first := e.all[0]
	f := finding.Finding{
		ID: finding.ID(finding.Drift, e.Key.Cluster, first.hub.String(), first.hub.UID, cause,
			first.start().UTC().Format(time.RFC3339Nano)),
		Type: finding.Drift, Cause: cause, Cluster: e.Key.Cluster, Subject: first.hub, Start: first.start(), Confidence: finding.Observed,
	}
	f.Drift = e.disagreement()
	var counted []coverage.Interval
	var grounds []record.Key
	for i, d := range e.all {
		counted, grounds = append(counted, d.Counted...), slices.Concat(grounds, d.related, d.site.Grounds)
		f.Related, f.Actors = append(f.Related, d.there), append(f.Actors, d.actors...)
		if i < shown {
			f.Evidence, f.Unknowns = append(f.Evidence, d.evidence...), append(f.Unknowns, d.unknowns...)
		}
		if d.inferred {
			f.Confidence = finding.Inferred
		}
	}
	counted = hublink.Join(counted)
	last := counted[len(counted)-1].Until
	if !slices.ContainsFunc(e.all, discrepancy.Open) {
		f.End = &last
	}
	f.DurationSeconds, f.Related = coverage.Total(counted).Seconds(), append(f.Related, grounds...)
	if uncounted := last.Sub(first.Span.Since) - coverage.Total(counted); uncounted >= time.Second {
		f.Unknowns = append(f.Unknowns,
			fmt.Sprintf("Whether they also disagreed for another %s, in which one side was not recorded or the cluster was unavailable.",
				wording.Duration(uncounted)))
	}
	return f
}

func (e episode) disagreement() *finding.Disagreement {
	all := &finding.Disagreement{Count: len(e.all)}
	for _, d := range e.all[:min(len(e.all), finding.MaxPairs)] {
		all.Pairs = append(all.Pairs, finding.Pair{
			Hub:        finding.Witness{Object: record.Key{Cluster: e.Key.Cluster, Ref: d.hub}, ResourceVersion: d.hubVersion},
			Managed:    finding.Witness{Object: d.there, ResourceVersion: d.thereVersion},
			FieldCount: len(d.fields), Fields: d.fields[:min(len(d.fields), finding.MaxFields)],
		})
	}
	return all
}

// lasted words a finding's duration to follow its verb: "has been stale for 6m0s".
func lasted(f *finding.Finding, plural bool, state string) string {
	verb := map[[2]bool]string{
		{true, false}: "has been", {true, true}: "have been", {false, false}: "was", {false, true}: "were",
	}[[2]bool{f.End == nil, plural}]
	return fmt.Sprintf("%s %s for %s", verb, state, wording.Seconds(f.DurationSeconds))
}

func (e episode) list(text func(discrepancy) string) (texts []string) {
	seen := map[string]bool{}
	for _, d := range e.all {
		if next := text(d); !seen[next] {
			texts, seen[next] = append(texts, next), true
		}
	}
	return texts
}

func (e episode) clusters() string {
	return wording.List(e.list(func(d discrepancy) string { return d.site.String() }))
}

func (e episode) resources() []string {
	return e.list(func(d discrepancy) string { return d.there.String() })
}

// current returns a discrepancy that still lasts, or else the first.
func (e episode) current() discrepancy {
	return e.all[max(0, slices.IndexFunc(e.all, discrepancy.Open))]
}
