package drift

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/hublink"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// claim is one hub object's word that a resource is there.
type claim struct {
	resource hublink.Resource
	// exact is false where the list may not give the name that the object really gets.
	exact      bool
	statements []*hublink.Statement
}

func claimsOn(s *hublink.Source, site *hublink.Site) []*claim {
	claims := map[record.Key]*claim{}
	for _, statement := range s.About(site) {
		for _, item := range statement.Present {
			resource := site.Resource(item)
			if !statement.Names(site) || resource.Kind == "" || s.Catalogue.ReusesName(resource.Ref, nil) {
				continue
			}
			// A later object under the hub's name makes claims of its own.
			key := resource.Key
			key.UID = statement.UID
			if claims[key] == nil {
				claims[key] = &claim{resource: resource, exact: !item.Copy && !s.Is(catalogue.Computed)}
			}
			claims[key].statements = append(claims[key].statements, statement)
		}
	}
	var ordered []*claim
	for _, key := range slices.SortedFunc(maps.Keys(claims), record.Key.Compare) {
		ordered = append(ordered, claims[key])
	}
	return ordered
}

func missingResources(s *hublink.Source, site *hublink.Site) (found []discrepancy) {
	for _, c := range claimsOn(s, site) {
		var claimed, existed []coverage.Interval
		for _, statement := range c.statements {
			claimed = append(claimed, statement.Undisturbed())
		}
		for _, life := range c.resource.Lives {
			lived := coverage.Interval{Since: life.Born.Earliest, Until: record.MaxTime}
			if life.Gone != nil {
				lived.Until = life.Gone.Latest
			}
			existed = append(existed, lived)
		}
		// The hub's reading of a source says nothing of a cluster from which the application has been taken.
		if s.Is(catalogue.Computed) {
			claimed = hublink.Subtract(claimed, site.Withdrawn())
		}
		for _, span := range hublink.Subtract(claimed, existed) {
			last, next := around(c.resource.Lives, span)
			side := hublink.Gone(c.resource.Key)
			if last == nil && !c.exact {
				continue
			} else if last == nil {
				side = hublink.NeverSeen(c.resource.Key)
			}
			if tally := s.Count(site, span, hublink.Standing(c.statements[0].Life), side); tally.Long {
				found = append(found, c.missing(s, site, tally, last, next))
			}
		}
	}
	return found
}

// around returns the last life that went before a span, and the one whose creation ended it.
func around(lives []*lifecycle.Life, span coverage.Interval) (last, next *lifecycle.Life) {
	for _, life := range lives {
		if life.Gone != nil && !life.Gone.Latest.After(span.Since) {
			last = life
		} else if life.Born.Earliest.Equal(span.Until) {
			next = life
		}
	}
	return last, next
}

func (c *claim) missing(s *hublink.Source, site *hublink.Site, tally hublink.Tally, last, next *lifecycle.Life) discrepancy {
	said := c.statements[slices.IndexFunc(c.statements, func(statement *hublink.Statement) bool {
		return statement.During.Until.After(tally.Span.Since)
	})]
	d := discrepancy{Tally: tally, site: site, hub: said.Life.Ref, there: c.resource.Key, actors: []string{said.Actor}}
	d.hubVersion, d.fields = said.ResourceVersion, []finding.Field{{Name: c.resource.String(), Hub: s.Mirror.Present.Says, Managed: absent}}
	d.evidence = []finding.Evidence{said.Witness("%s says that %s is %s", said.Life, c.resource, s.Mirror.Present.Says)}
	if last == nil {
		d.evidence = append(d.evidence, finding.Evidence{
			Time: d.start(), Confidence: finding.Observed, Object: c.resource.Key,
			Text: fmt.Sprintf("on %s, every %s is being recorded, and there is no %s", site, c.resource.Kind, c.resource),
		})
		d.unknowns = []string{fmt.Sprintf("Whether %s was never created, or went before it could be recorded.", c.resource)}
	} else {
		d.there, d.evidence = last.Key, append(d.evidence, hublink.Witness(last, *last.Gone, "%s is gone", last))
		d.unknowns = []string{fmt.Sprintf("Who deleted %s: only the audit log shows that.", last)}
	}
	if next != nil {
		d.related, d.evidence = append(d.related, next.Key), append(d.evidence, hublink.Witness(next, next.Born, "%s is created", next))
	} else if !tally.Open() {
		ended := said.Witness("%s no longer says so", said.Life)
		ended.Time, ended.ResourceVersion = tally.Span.Until, ""
		d.evidence = append(d.evidence, ended)
	}
	return d
}

func describeMissing(e episode, f *finding.Finding) {
	d, resources := e.current(), e.resources()
	f.Summary = fmt.Sprintf("%s %s, with %s on %s still showing %s as %s.", wording.List(resources),
		lasted(f, len(resources) > 1, "missing from "+e.clusters()), f.Subject, f.Cluster, hublink.Pronoun(resources),
		e.Mirror.Present.Says)
	f.Unknowns = append(f.Unknowns, fmt.Sprintf("Why %s neither restored %s nor told the hub.", e.Agent(), hublink.Pronoun(resources)))
	if f.End == nil {
		f.NextSteps = []string{
			fmt.Sprintf("Do not trust the hub's status. Check that %s is running and can reach both clusters; "+
				"once it works it should restore what is missing.", e.Agent()),
		}
	}
	if d.there.UID != "" {
		f.NextSteps = append(f.NextSteps, fmt.Sprintf("See what %s held before it went: %s",
			d.there, wording.Fleetline("history", d.there)))
	}
	f.NextSteps = append(f.NextSteps, "See when the hub's status was last written: "+wording.Fleetline("history", f.Key()))
}
