package prune

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/hublink"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
)

// judgeFromHub is for a sweeping drop that no managed cluster's records settle.
func (d *drop) judgeFromHub() (finding.Finding, bool) {
	if !slices.ContainsFunc(d.sites, d.unsettled) {
		return finding.Finding{}, false
	}
	var undone *hublink.Statement
	later := d.Statements[slices.Index(d.Statements, d.After):]
	if i := slices.IndexFunc(later, func(s *hublink.Statement) bool { return slices.Contains(s.Listed, d.Lost[0]) }); i >= 0 {
		undone = later[i]
	}
	tally := d.Count(nil, d.unlisted(undone), hublink.Standing(d.After.Life))
	if !tally.Long {
		return finding.Finding{}, false
	}

	f := d.begin(InventoryDropped, finding.Inferred)
	f.Summary += fmt.Sprintf(" in one write: %s.", wording.List(hublink.Spell(d.Lost)))
	if f.DurationSeconds = coverage.Total(tally.Counted).Seconds(); !tally.Open() {
		f.End = &tally.Counted[len(tally.Counted)-1].Until
	}
	site := d.sites[slices.IndexFunc(d.sites, d.unsettled)]
	f.Unknowns = append(d.unseen(), "How many of them the change was meant to remove: what it was made from is not recorded.")
	f.NextSteps = []string{fmt.Sprintf("Look on %s before you recreate anything, or record it too.", site), d.compare()}

	m := d.mistake()
	if m != nil {
		f.Summary, f.Evidence = f.Summary+" "+m.sentence, append(f.Evidence, m.evidence...)
		f.Related = append(f.Related, m.related...)
	}
	for _, site := range d.sites {
		if withdrawn := d.withdrawal(site, later, tally.Span); withdrawn != nil && d.unsettled(site) {
			f.Cause, f.End, f.DurationSeconds = CollateralDelete, &withdrawn.During.Since, withdrawn.During.Since.Sub(d.at).Seconds()
			f.Summary += fmt.Sprintf(" The status from %s no longer has them either, so they probably went; only the hub's records say so.",
				site.Name)
			f.Evidence = append(f.Evidence, withdrawn.Witness("the status of %s for %s no longer has them", withdrawn.Life, site.Name))
			return f, m != nil
		}
	}
	f.Summary += " The hub's records cannot tell whether they went."
	// Without a mistake, only a status that disagrees with the list sets this apart from a deliberate removal.
	standing := d.Standing(coverage.Interval{Since: d.at, Until: tally.Counted[len(tally.Counted)-1].Until.Add(-time.Microsecond)})
	reported, _ := d.Reports(standing[len(standing)-1], site, d.Lost[0])
	if reported {
		f.Summary += fmt.Sprintf(" Its status for %s still has %s, but may be stale.", site.Name, d.Lost[0])
	}
	return f, reported || m != nil
}

// unsettled reports whether a site's own records leave the fate of most of the dropped resources open.
func (d *drop) unsettled(site *hublink.Site) bool {
	open := 0
	for _, item := range d.Lost {
		resource := site.Resource(item)
		if resource.Kind == "" || slices.ContainsFunc(d.waiting, func(f fate) bool { return f.life.WithoutUID() == resource.Key }) {
			open++
		}
	}
	return 2*open > len(d.Lost)
}

// withdrawal returns the first statement in which the status from a site has stopped reporting on several dropped resources, and
// has none left.
func (d *drop) withdrawal(site *hublink.Site, later []*hublink.Statement, within coverage.Interval) *hublink.Statement {
	reported := func(statement *hublink.Statement, items []hublink.Item) (count int) {
		for _, item := range items {
			if is, _ := d.Reports(statement, site, item); is {
				count++
			}
		}
		return count
	}
	if reported(d.Before, d.Lost) < 2 {
		return nil
	}
	for _, statement := range later {
		// A status that has lost everything may merely have been reset.
		if statement.During.Since.Before(within.Until) && reported(statement, d.Lost) == 0 && reported(statement, statement.Listed) > 0 {
			return statement
		}
	}
	return nil
}
