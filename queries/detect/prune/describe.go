package prune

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

// Evidence is given for this many objects of one fate.
const shown = 4

// begin makes what every finding about the drop has.
func (d *drop) begin(cause string, confidence finding.Confidence) finding.Finding {
	hub := d.After.Life
	f := finding.Finding{
		ID: finding.ID(finding.Prune, hub.Cluster, hub.UID, d.After.ResourceVersion), Type: finding.Prune,
		Cause: cause, Confidence: confidence,
		Cluster: hub.Cluster, Subject: hub.Ref, Start: d.at, Actors: []string{d.After.Actor},
		Summary: fmt.Sprintf("%s dropped %d of the %d objects that it lists", hub, len(d.Lost), len(d.Before.Listed)),
	}
	change := ""
	if before, after := d.revisions(); before != after {
		change = fmt.Sprintf(", as its revision goes from %.10s to %.10s", before, after)
	}
	f.Evidence = []finding.Evidence{d.After.Witness("%s stops listing %s%s", hub, wording.List(hublink.Spell(d.Lost)), change)}
	f.Related = d.related()
	return f
}

// related returns the dropped objects, and those by which their sites are known.
func (d *drop) related() (keys []record.Key) {
	for _, fate := range slices.Concat(d.kept, d.went, d.waiting) {
		keys = append(keys, fate.life.Key)
	}
	for _, site := range d.sites {
		keys = append(keys, site.Grounds...)
	}
	return keys
}

func (d *drop) revisions() (before, after string) {
	if d.Mirror.Revision == "" {
		return "", ""
	}
	return d.Before.Text(d.Mirror.Revision), d.After.Text(d.Mirror.Revision)
}

// compare is the step that tells a mistake from a removal that was meant.
func (d *drop) compare() string {
	if before, after := d.revisions(); before != after && before != "" && after != "" {
		return fmt.Sprintf("See whether revision %.10s was meant to remove them: compare it with %.10s in the repository.", after, before)
	}
	return "See what else that write changed: " + wording.Fleetline("history", d.Key)
}

func (d *drop) describeKept() finding.Finding {
	f := d.begin(InventoryDropped, finding.Observed)
	f.Summary += fmt.Sprintf(", but %s stayed on %s with the same UID. The hub's view lost %s; the cluster did not.",
		wording.List(names(d.kept)), wording.List(clusters(d.kept)), hublink.Pronoun(names(d.kept)))
	if len(d.went) > 0 {
		f.Summary += fmt.Sprintf(" Only %s really went.", wording.List(names(d.went)))
	}
	var counted []coverage.Interval
	for i, kept := range d.kept {
		counted = append(counted, kept.stayed.Counted...)
		if seen := counted[len(counted)-1].Until; i < shown {
			f.Evidence = append(f.Evidence,
				hublink.Witness(kept.life, lifecycle.When{Latest: seen}, "%s is still there (UID %s)", kept.life, kept.life.UID))
		}
	}
	counted = hublink.Join(counted)
	if f.DurationSeconds = coverage.Total(counted).Seconds(); !slices.ContainsFunc(d.kept, func(kept fate) bool {
		return kept.stayed.Open()
	}) {
		f.End = &counted[len(counted)-1].Until
	}
	f.Evidence = slices.Concat(f.Evidence, d.deletions(d.went, 1), restoration(d.kept))
	f.Unknowns = append([]string{
		fmt.Sprintf("Whether the hub misread the source, or %s has yet to act on it: the source is not recorded.", d.Agent()),
	}, d.unseen()...)
	f.NextSteps = []string{fmt.Sprintf("Do not recreate or restore what stayed on %s.", wording.List(clusters(d.kept))), d.compare()}
	if f.End == nil {
		f.NextSteps = append(f.NextSteps, fmt.Sprintf("If it was not, have the hub read the source again, "+
			"and back up any data first in case %s follows the shorter list.", d.Agent()))
	}
	return f
}

func (d *drop) describeDeleted(m *mistake) finding.Finding {
	f := d.begin(CollateralDelete, finding.Inferred)
	f.Summary += fmt.Sprintf(" in one write, and %s really went from %s.", wording.List(names(d.went)), wording.List(clusters(d.went)))
	if len(d.kept) > 0 {
		f.Summary += fmt.Sprintf(" %s stayed on %s.", wording.List(names(d.kept)), wording.List(clusters(d.kept)))
	}
	f.Evidence = slices.Concat(f.Evidence, d.deletions(d.went, shown), m.evidence)
	f.Related = append(f.Related, m.related...)
	d.endWith(&f, d.went)
	f.Unknowns = append([]string{"How many of them the change was meant to remove: what it was made from is not recorded."}, d.unseen()...)
	f.NextSteps = []string{d.compare()}
	if f.Summary += " " + m.sentence; !m.undone {
		f.NextSteps = append(f.NextSteps, "If it was not meant, put them back at the source, so that they are deployed again.")
	}
	f.NextSteps = append(f.NextSteps, recovery(d.went))
	return f
}

// endWith ends a finding at the last of some deletions.
func (d *drop) endWith(f *finding.Finding, went []fate) {
	end := d.at
	for _, fate := range went {
		end = record.Later(end, fate.life.Requested.Earliest)
	}
	f.End, f.DurationSeconds = &end, end.Sub(d.at).Seconds()
}

// recovery points at a claim if one went, since that is what cannot be deployed again.
func recovery(went []fate) string {
	first := went[max(0, slices.IndexFunc(went, func(f fate) bool { return f.life.GroupKind() == "PersistentVolumeClaim" }))].life
	if first.GroupKind() == "PersistentVolumeClaim" {
		return "A claim's data comes back only if its volume was retained. See which volume it had: " +
			wording.Fleetline("history", first.Key)
	}
	return "What they held is recorded, apart from secret values: " + wording.Fleetline("history", first.Key)
}

// deletions claims an order only where the clocks allow it.
func (d *drop) deletions(went []fate, most int) (evidence []finding.Evidence) {
	for _, f := range went[:min(len(went), most)] {
		asked, verb, order := *f.life.Requested, "is deleted", ""
		if f.life.Gone == nil {
			verb = "is asked to go"
		}
		margin := d.skew(f.site)
		if asked.Precision != record.Exact || d.After.Precision != record.Exact {
			margin += time.Second
		}
		switch lag := asked.Latest.Sub(d.at); {
		case asked.Precision == record.Interval || d.After.Precision == record.Interval:
		case lag.Abs() <= margin:
			order = "; the clocks cannot order that and the hub's change"
		case lag > 0:
			order = ", " + wording.Duration(lag) + " after the hub's change"
		default:
			order = ", " + wording.Duration(-lag) + " before the hub's change"
		}
		evidence = append(evidence, hublink.Witness(f.life, asked, "%s %s%s", f.life, verb, order))
	}
	return evidence
}

func restoration(fates []fate) []finding.Evidence {
	for _, f := range fates {
		if f.relisted != nil && f.relisted.Known() {
			return []finding.Evidence{f.relisted.Witness("%s lists %s again", f.relisted.Life, f.life)}
		}
	}
	return nil
}

// unseen says of which clusters and objects nothing can be told.
func (d *drop) unseen() (unknowns []string) {
	var unrecorded []string
	var unwatched []hublink.Item
	for _, site := range d.sites {
		if site.Cluster == "" {
			unrecorded = append(unrecorded, site.Name)
			continue
		}
		for _, item := range d.Lost {
			if len(site.Resource(item).Lives) == 0 && !slices.Contains(unwatched, item) {
				unwatched = append(unwatched, item)
			}
		}
	}
	if len(unrecorded) > 0 {
		unknowns = append(unknowns, fmt.Sprintf("What became of them on %s: there is no data from there.", wording.List(unrecorded)))
	}
	if len(unwatched) > 0 {
		unknowns = append(unknowns, fmt.Sprintf("What became of %s: no such object is recorded, or its kind is not watched.",
			wording.List(hublink.Spell(unwatched))))
	}
	if len(d.waiting) > 0 {
		unknowns = append(unknowns, fmt.Sprintf("Whether %s will stay on %s: that has not been seen for long enough since.",
			wording.List(names(d.waiting)), wording.List(clusters(d.waiting))))
	}
	return unknowns
}
