package drift

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/hublink"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

func standing(resource hublink.Resource, at time.Time) *lifecycle.Life {
	if i := slices.IndexFunc(resource.Lives, func(life *lifecycle.Life) bool { return life.ExistedAt(at) }); i >= 0 {
		return resource.Lives[i]
	}
	return nil
}

func orphans(s *hublink.Source, site *hublink.Site) (found []discrepancy) {
	if s.Mirror.Removal == nil {
		return nil
	}
	for _, r := range releases(s, site) {
		for _, item := range r.items {
			life := standing(site.Resource(item), r.at)
			if life == nil || s.Spares(life.Ref, r.statements...) {
				continue
			}
			span := s.Unclaimed(site, life, r.listed, r.unwanted(s, site, life))
			if tally := s.Count(site, span, r.side, hublink.Standing(life)); tally.Long {
				found = append(found, r.orphan(site, tally, life))
			}
		}
	}
	return found
}

// unwanted runs until the resource is listed again, or it or a copy is asked to go. A slow deletion is a stall.
func (r release) unwanted(s *hublink.Source, site *hublink.Site, life *lifecycle.Life) coverage.Interval {
	span := coverage.Interval{Since: r.at, Until: record.MaxTime}
	if len(r.statements) > 0 {
		if again := s.Relisted(r.statements[len(r.statements)-1], site, life.WithoutUID()); again != nil {
			span.Until = again.During.Since
		}
	}
	if life.Requested != nil {
		span.Until = record.Earlier(span.Until, life.Requested.Earliest)
	}
	for _, counterpart := range site.Copies {
		if held := counterpart.Life; held.Requested != nil && held.ExistedAt(r.at) &&
			(held.Gone == nil || held.Terminating().Duration() > s.StallAfter) {
			span.Until = record.Earlier(span.Until, held.Requested.Earliest)
		}
	}
	return span
}

func (r release) orphan(site *hublink.Site, tally hublink.Tally, life *lifecycle.Life) discrepancy {
	d := discrepancy{Tally: tally, site: site, hub: r.hub, there: life.Key, detail: r.detail, actors: []string{life.Creator()}}
	d.hubVersion, d.fields = r.evidence.ResourceVersion, []finding.Field{{Name: life.String(), Hub: "no longer wanted", Managed: present}}
	seen := tally.Counted[len(tally.Counted)-1].Until
	d.evidence = []finding.Evidence{
		r.evidence, hublink.Witness(life, lifecycle.When{Latest: seen}, "%s is still there (UID %s)", life, life.UID),
	}
	if life.Requested != nil && life.Requested.Earliest.Equal(tally.Span.Until) {
		d.evidence[1] = hublink.Witness(life, *life.Requested, "%s is at last asked to go", life)
	}
	if d.inferred = len(r.statements) == 0; d.inferred {
		d.unknowns = []string{fmt.Sprintf("When and how %s went: that was before the hub was recorded.", r.hub)}
	}
	for _, counterpart := range site.Copies {
		d.related = append(d.related, counterpart.Life.Key)
	}
	return d
}

func describeOrphans(e episode, f *finding.Finding) {
	d, resources := e.current(), e.resources()
	them := hublink.Pronoun(resources)
	f.Summary = fmt.Sprintf("%s %s, although %s on %s %s %s. Nothing recorded asks to keep %[6]s.",
		wording.List(resources), lasted(f, len(resources) > 1, "left on "+e.clusters()), f.Subject, f.Cluster, d.detail, them)
	f.Unknowns = append(f.Unknowns,
		fmt.Sprintf("Why %s did not remove %s, and whether anything there has come to rely on %[2]s.", e.Agent(), them))
	if f.End != nil {
		f.NextSteps = []string{fmt.Sprintf("Read the log of %s from %s for why it did not remove %s.",
			e.Agent(), wording.Time(f.Start), them)}
		return
	}
	f.NextSteps = []string{
		fmt.Sprintf("Check that %s is running and can reach both clusters; it may yet remove %s.", e.Agent(), them),
		fmt.Sprintf("See whether something still writes to %s: %s", d.there, wording.Fleetline("history", d.there)),
	}
	var left []record.Key
	for _, d := range e.all {
		if d.Open() {
			left = append(left, d.there)
		}
	}
	advice := "If nothing needs it, delete it on %s, with whatever data it holds: %s"
	if len(left) > 1 {
		advice = "Delete those that nothing needs on %s, with whatever data they hold: %s"
	}
	for _, batch := range wording.KubectlEach("delete", left) {
		f.NextSteps = append(f.NextSteps, fmt.Sprintf(advice, batch.Cluster, batch.Command))
	}
}
