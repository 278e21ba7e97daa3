package drift

import (
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/evidence/hublink"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// release is a moment from which the hub no longer wants some resources on a site.
type release struct {
	hub  record.Ref
	side hublink.Side
	// statements are those on either side of it, as far as there are any.
	statements []*hublink.Statement
	// listed is an instant at which the resources were still the hub object's.
	listed, at time.Time
	items      []hublink.Item
	evidence   finding.Evidence
	// detail completes "although the hub's object ... them".
	detail string
}

func releaseAfter(s *hublink.Source, statements ...*hublink.Statement) release {
	return release{hub: statements[0].Life.Ref, side: hublink.Gone(s.Key), statements: statements, listed: statements[0].During.Since}
}

// releases leaves out a site that the object stops naming: whatever reports on it may merely have lapsed.
func releases(s *hublink.Source, site *hublink.Site) (all []release) {
	if len(s.Statements) == 0 {
		return []release{strayed(s, site)}
	}
	if s.Statements[0].Names(site) {
		all = append(all, leftOver(s, site))
	}
	for _, drop := range s.Drops {
		if drop.Before.Names(site) && drop.After.Names(site) && !s.Is(catalogue.Live) && !s.Doubts(drop) {
			r := releaseAfter(s, drop.Before, drop.After)
			r.at, r.items, r.detail = drop.After.During.Since, drop.Lost, "no longer lists"
			r.evidence = drop.After.Witness("%s stops listing %s", r.hub, wording.List(hublink.Spell(r.items)))
			all = append(all, r)
		}
	}
	for i, statement := range s.Statements {
		life := statement.Life
		if last := i+1 == len(s.Statements) || s.Statements[i+1].Life != life; last && life.Gone != nil &&
			statement.Names(site) && cascades(s.Mirror.Removal, life) {
			r := releaseAfter(s, statement)
			r.at, r.items, r.detail = life.Gone.Latest, statement.Listed, "is gone, and should have taken"
			r.evidence = hublink.Witness(life, *life.Gone, "%s is gone", life)
			all = append(all, r)
		}
	}
	return all
}

// leftOver is of what a copy held when the hub's object was first seen, and that did not list.
func leftOver(s *hublink.Source, site *hublink.Site) release {
	first := s.Statements[0]
	r := releaseAfter(s, first)
	r.at, r.detail = first.During.Since, "does not list"
	for _, counterpart := range site.Copies {
		if counterpart.During.Until.Before(r.at) || counterpart.Life.Born.Earliest.After(r.at) {
			continue
		}
		for _, item := range s.CopyLists(counterpart) {
			resource := site.Resource(item)
			if !slices.Contains(r.items, item) && !site.Among(first.Listed, resource.Key) && standing(resource, r.at) != nil {
				r.items = append(r.items, item)
			}
		}
	}
	r.evidence = first.Witness("%s does not list %s, which its copy on %s holds", r.hub, wording.List(hublink.Spell(r.items)), site)
	return r
}

// strayed is of what a copy owns whose hub object was never recorded. What it does not own may have been meant to stay.
func strayed(s *hublink.Source, site *hublink.Site) release {
	first := site.Copies[0]
	r := release{
		hub: s.Key.Ref, side: hublink.NeverSeen(s.Key), listed: first.During.Since, at: first.During.Since,
		detail: "does not exist, so nothing lists",
	}
	r.evidence = first.Witness("%s stands for %s, and %s has no such object", first.Life, r.hub, s.Key.Cluster)
	for _, item := range s.CopyLists(first) {
		life := standing(site.Resource(item), r.at)
		if life != nil && slices.ContainsFunc(life.Versions[0].Owners, func(owner record.Owner) bool { return owner.UID == first.UID }) {
			r.items = append(r.items, item)
		}
	}
	return r
}

// cascades reports whether an object's deletion was meant to remove its resources.
func cascades(removal *catalogue.Removal, life *lifecycle.Life) bool {
	held := life.Last()
	if first := life.FirstDeleting(); first != nil {
		held = first
	}
	return !removal.Finalizer.Given() || slices.ContainsFunc(held.Finalizers, removal.Finalizer.Matches)
}
