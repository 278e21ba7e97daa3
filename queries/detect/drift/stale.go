package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/hublink"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
)

// reading is a status, from the version that first gave it for as long as it stayed the same.
type reading struct {
	*hublink.Version
	status
	stood coverage.Interval
}

// extend adds a version's status to the readings so far. Where there is none, that side says nothing.
func extend(readings []reading, v *hublink.Version, value gjson.Result) []reading {
	if !value.Exists() {
		return readings
	}
	next := reading{v, statusOf(value), v.Undisturbed()}
	if last := len(readings) - 1; last >= 0 && readings[last].Life == v.Life && readings[last].stood.Until.Equal(next.stood.Since) &&
		maps.EqualFunc(readings[last].entries, next.entries, maps.Equal) {
		readings[last].stood.Until = next.stood.Until
		return readings
	}
	return append(readings, next)
}

// staleStatuses finds where the hub's status stood still while the copy's was another. One that keeps changing is following.
func staleStatuses(s *hublink.Source, site *hublink.Site) (found []discrepancy) {
	paths := s.Mirror.Status
	if paths == nil || len(site.Copies) == 0 {
		return nil
	}
	var onHub, there []reading
	for _, statement := range s.About(site) {
		onHub = extend(onHub, statement.Version, statement.On(site, paths.Hub))
	}
	for _, counterpart := range site.Copies {
		there = extend(there, counterpart, counterpart.Get(paths.Copy))
	}
	slices.SortStableFunc(there, func(a, b reading) int { return a.stood.Since.Compare(b.stood.Since) })
	for _, said := range onHub {
		for len(there) > 0 && there[0].stood.Until.Before(said.stood.Since) {
			there = there[1:]
		}
		if said.stood.Duration() < s.DriftAfter {
			continue
		}
		for _, run := range runsAgainst(said, there) {
			first, last := run[0], run[len(run)-1]
			span := said.stood.Clip(coverage.Interval{Since: first.stood.Since, Until: last.stood.Until})
			if tally := s.Count(site, span, hublink.Standing(said.Life), hublink.Standing(first.Life)); tally.Long {
				found = append(found, stale(s, site, tally, said, first, last))
			}
		}
	}
	return found
}

// runsAgainst returns the unbroken runs of one copy's readings that differ from the hub's.
func runsAgainst(said reading, there []reading) (runs [][]reading) {
	var previous *reading
	for i, r := range there {
		if r.stood.Since.After(said.stood.Until) {
			break
		}
		if r.stood.Until.Before(said.stood.Since) || len(differences(said.status, r.status)) == 0 {
			previous = nil
			continue
		}
		if previous == nil || previous.Life != r.Life || !previous.stood.Until.Equal(r.stood.Since) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1], previous = append(runs[len(runs)-1], r), &there[i]
	}
	return runs
}

func stale(s *hublink.Source, site *hublink.Site, tally hublink.Tally, said, first, last reading) discrepancy {
	all := differences(said.status, last.status)
	lead, hubName, thereName := all[0], s.Key.Cluster, site.String()
	if site.Cluster == s.Key.Cluster {
		hubName, thereName = "the original", last.Life.String()
	}
	field := cmp.Or(lead.entry+lead.path, s.Mirror.Status.Copy)
	d := discrepancy{
		Tally: tally, site: site, hub: said.Life.Ref, there: last.Life.Key, actors: []string{said.Actor, last.Actor},
		detail: fmt.Sprintf("%s is %s on %s, and %s on %s.",
			field, said.spell(lead.entry, lead.hub), hubName, last.spell(lead.entry, lead.there), thereName),
		evidence: []finding.Evidence{
			said.Witness("%s has %s as %.80s for %s, and keeps that", said.Life, field, lead.hub, site.Name),
			last.Witness("%s has it as %.80s", last.Life, lead.there),
		},
	}
	d.hubVersion, d.thereVersion = said.ResourceVersion, last.ResourceVersion
	for _, leaf := range all {
		d.fields = append(d.fields, finding.Field{
			Name: cmp.Or(leaf.entry+leaf.path, s.Mirror.Status.Copy), Hub: fmt.Sprintf("%.300s",
				leaf.hub), Managed: fmt.Sprintf("%.300s", leaf.there),
		})
	}
	if len(all) > 1 {
		var others []string
		for _, other := range all[1:] {
			others = append(others, other.entry+other.path)
		}
		d.detail += " They also differ in " + wording.List(others) + "."
	}
	if first.Version != last.Version {
		d.evidence = append(d.evidence, first.Witness("%s first has another status than the hub's", first.Life))
	}
	if !tally.Open() {
		d.evidence = append(d.evidence, ending(said, last, tally))
	}
	return d
}

// spell gives a value with the time that its own entry gives.
func (r reading) spell(entry, value string) string {
	if at, dated := r.updated[entry]; dated {
		return fmt.Sprintf("%.80s (updated %s)", value, wording.Time(at))
	}
	return fmt.Sprintf("%.80s", value)
}

func ending(said, last reading, tally hublink.Tally) finding.Evidence {
	side := last
	if said.stood.Until.Equal(tally.Span.Until) {
		side = said
	}
	evidence := side.Witness("that status of %s no longer stands", side.Life)
	evidence.Time, evidence.ResourceVersion = tally.Span.Until, ""
	return evidence
}

func describeStale(e episode, f *finding.Finding) {
	d := e.current()
	sites := wording.List(e.list(func(d discrepancy) string { return d.site.Name }))
	f.Summary = fmt.Sprintf("The status of %s for %s %s: %s", f.Subject, sites, lasted(f, false, "stale"), d.detail)
	f.Unknowns = slices.Insert(f.Unknowns, 0,
		fmt.Sprintf("Why %s did not bring the hub up to date: a failed write leaves no record.", e.Agent()))
	f.NextSteps = []string{fmt.Sprintf("Go by %s on %s, not by the hub's view of it: %s",
		d.there, d.site, wording.Fleetline("history", d.there))}
	if f.End == nil {
		f.NextSteps = append(f.NextSteps,
			fmt.Sprintf("Read the log of %s on %s for failed status updates, and restart it if it is hung.", e.Agent(), d.site))
	}
	f.NextSteps = append(f.NextSteps, "See when the hub's was last written: "+wording.Fleetline("history", f.Key()))
}
