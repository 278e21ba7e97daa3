package drift

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/lifecycle"
	"github.com/fleetline/fleetline/queries/mirror"
	"github.com/fleetline/fleetline/queries/phrase"
	"github.com/fleetline/fleetline/schema/record"
)

// release is a moment from which the hub no longer wants some resources on a site.
type release struct {
	// from and to are the statements on either side of it. They are the same if the object went.
	from, to *mirror.Statement
	at       time.Time
	items    []mirror.Item
	hub      mirror.Side
	evidence finding.Evidence
	// detail completes "although the hub's object ...".
	detail string
}

// releases leaves out a site that the object stops naming: whatever reports on it may merely have lapsed.
func releases(s *mirror.Source, site *mirror.Site) (all []release) {
	for _, drop := range s.Drops() {
		if drop.Before.Names(site) && drop.After.Names(site) && !s.Is(catalogue.Live) && !s.Doubts(drop) {
			all = append(all, release{
				drop.Before, drop.After, drop.After.During.Since, drop.Lost, mirror.Gone(s.Key),
				drop.After.Witness("%s stops listing %s", drop.After.Life, phrase.List(mirror.Spell(drop.Lost))), "no longer lists",
			})
		}
	}
	for i, statement := range s.Statements {
		life := statement.Life
		if !statement.Names(site) {
			continue
		}
		if unlisted := leftOver(s, site, statement); i == 0 && len(unlisted) > 0 {
			all = append(all, release{
				statement, statement, statement.During.Since, unlisted, mirror.Gone(s.Key),
				statement.Witness("%s does not list %s, which its copy holds", life, phrase.List(mirror.Spell(unlisted))), "does not list",
			})
		}
		if last := i+1 == len(s.Statements) || s.Statements[i+1].Life != life; last && life.Gone != nil && cascades(s.Mirror.Removal, life) {
			all = append(all, release{
				statement, statement, life.Gone.Latest, statement.Listed, mirror.Gone(s.Key), mirror.Witness(life, *life.Gone, "%s is gone", life), "is gone and so no longer lists",
			})
		}
	}
	return all
}

// leftOver returns what a copy held when the hub's object was first seen, and that did not list.
func leftOver(s *mirror.Source, site *mirror.Site, first *mirror.Statement) (items []mirror.Item) {
	for _, counterpart := range site.Copies {
		if first != s.Statements[0] || counterpart.During.Until.Before(first.During.Since) || counterpart.Life.Born.Earliest.After(first.During.Since) {
			continue
		}
		for _, item := range s.CopyLists(counterpart) {
			resource := site.Resource(item)
			if !site.Among(first.Listed, resource.Key) && !slices.Contains(items, item) && standing(resource, first.During.Since) != nil {
				items = append(items, item)
			}
		}
	}
	return items
}

// cascades reports whether an object's deletion was meant to remove its resources.
func cascades(removal *catalogue.Removal, life *lifecycle.Life) bool {
	held := life.Last()
	if first := life.FirstDeleting(); first != nil {
		held = first
	}
	return !removal.Finalizer.Given() || slices.ContainsFunc(held.Finalizers, removal.Finalizer.Matches)
}

func standing(resource mirror.Resource, at time.Time) *lifecycle.Life {
	if i := slices.IndexFunc(resource.Lives, func(life *lifecycle.Life) bool { return life.ExistedAt(at) }); i >= 0 {
		return resource.Lives[i]
	}
	return nil
}

func orphans(s *mirror.Source, site *mirror.Site) (found []discrepancy) {
	if s.Mirror.Removal == nil {
		return nil
	}
	for _, r := range releases(s, site) {
		for _, item := range r.items {
			life := standing(site.Resource(item), r.at)
			if life == nil || s.Spares(life.Ref, r.from, r.to) {
				continue
			}
			sides := []mirror.Side{r.hub, mirror.Standing(life)}
			span := r.unwanted(s, site, life)
			// Most resources go in time, and cost no further lookup.
			if !s.Count(site, span, sides...).Long {
				continue
			}
			if tally := s.Count(site, s.Unclaimed(site, life, r.from.During.Since, span), sides...); tally.Long {
				found = append(found, r.orphan(site, tally, life))
			}
		}
	}
	return found
}

// unwanted runs until the resource is listed again, or it or a copy is asked to go. A slow deletion is a stall.
func (r release) unwanted(s *mirror.Source, site *mirror.Site, life *lifecycle.Life) coverage.Interval {
	span := coverage.Interval{Since: r.at, Until: record.MaxTime}
	if again := s.Relisted(r.to, site, life.WithoutUID()); again != nil {
		span.Until = again.During.Since
	}
	if life.Requested != nil {
		span.Until = coverage.Earlier(span.Until, life.Requested.Earliest)
	}
	for _, counterpart := range site.Copies {
		if held := counterpart.Life; held.Requested != nil && held.ExistedAt(r.at) && (held.Gone == nil || held.Terminating().Duration() > s.StallAfter) {
			span.Until = coverage.Earlier(span.Until, held.Requested.Earliest)
		}
	}
	return span
}

func (r release) orphan(site *mirror.Site, tally mirror.Tally, life *lifecycle.Life) discrepancy {
	d := discrepancy{Tally: tally, site: site, hub: r.to.Life.Ref, there: life.Key, detail: r.detail, actors: []string{life.Creator()}}
	seen := tally.Counted[len(tally.Counted)-1].Until
	d.evidence = []finding.Evidence{r.evidence, mirror.Witness(life, lifecycle.Moment{Latest: seen}, "%s is still there (UID %s)", life, life.UID)}
	if life.Requested != nil && life.Requested.Earliest.Equal(tally.Span.Until) {
		d.evidence[1] = mirror.Witness(life, *life.Requested, "%s is at last asked to go", life)
	}
	for _, counterpart := range site.Copies {
		d.related = append(d.related, counterpart.Life.Key)
	}
	return d
}

func describeOrphans(e episode, f *finding.Finding) {
	d, resources := e.current(), e.resources()
	them := "it"
	if len(resources) > 1 {
		them = "them"
	}
	f.Summary = fmt.Sprintf("%s %s, although %s on %s %s %s. Nothing recorded asks to keep %[6]s.",
		phrase.List(resources), lasted(f, len(resources) > 1, "left on "+e.clusters()), f.Subject, f.Cluster, d.detail, them)
	f.Unknowns = append(f.Unknowns, fmt.Sprintf("Why %s did not remove %s, and whether anything there has come to rely on %[2]s.", e.Agent(), them))
	if f.End != nil {
		f.NextSteps = []string{fmt.Sprintf("Read the log of %s from %s for why it did not remove %s.", e.Agent(), phrase.Time(f.Start), them)}
		return
	}
	f.NextSteps = []string{
		fmt.Sprintf("Check that %s is running and can reach both clusters; it may yet remove %s.", e.Agent(), them),
		"See whether something still writes to it: " + phrase.Fleetline("history", d.there),
		fmt.Sprintf("If nothing needs it, delete it on %s, with whatever data it holds: %s", d.site, phrase.Kubectl("delete", d.there.Ref)),
	}
}
