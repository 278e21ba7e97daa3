// Package prune finds changes that took away far more than they named.
package prune

import (
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/hublink"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/schema/record"
)

// The causes of prunes.
const (
	CollateralDelete = "collateral-delete"
	InventoryDropped = "inventory-dropped"
	MassDelete       = "mass-delete"
)

const (
	// The slowest agents read their source once in this time, so a deletion within it can still follow from a drop.
	slowestAgent = time.Hour
	// What is put back within this time was not meant to go.
	regret = time.Hour
)

// fate is what became of a dropped resource on one site.
type fate struct {
	site *hublink.Site
	life *lifecycle.Life
	// relisted is the statement that has it again, if any does.
	relisted *hublink.Statement
	stayed   hublink.Tally
}

// drop is a change to a hub's list, with what followed from it.
type drop struct {
	*hublink.Source
	hublink.Drop
	at         time.Time
	sites      []*hublink.Site
	went, kept []fate
	// waiting are there, and have not yet stayed long enough to tell.
	waiting []fate
	// withheld marks a drop of which an excerpt may have left objects out.
	withheld bool
}

// Explain gives at most one finding for each change that took items from a hub's list.
func Explain(s *hublink.Source) (findings []finding.Finding) {
	for _, change := range s.Drops {
		if f, found := newDrop(s, change).judge(); found {
			findings = append(findings, f.Tidy())
		}
	}
	return findings
}

func newDrop(s *hublink.Source, change hublink.Drop) *drop {
	d := &drop{Source: s, Drop: change, at: change.After.During.Since}
	for _, site := range s.Sites {
		if d.Before.Names(site) && (d.After.Names(site) || s.Is(catalogue.Computed) && !d.After.NamesAny()) {
			d.sites = append(d.sites, site)
			d.follow(site)
		}
	}
	return d
}

func (d *drop) judge() (finding.Finding, bool) {
	if cascades := d.cascades(); len(cascades) > 0 {
		return d.describeCascade(cascades), true
	}
	if d.Sweeping() && d.atOnce() && len(names(d.went)) > 1 {
		if m := d.mistake(); m != nil {
			return d.describeDeleted(m), true
		}
	}
	switch {
	case len(d.kept) > 0:
		return d.describeKept(), true
	case d.Sweeping() && d.atOnce() && d.Is(catalogue.Computed) && len(d.sites) > 0 && !d.withheld:
		return d.judgeFromHub()
	}
	return finding.Finding{}, false
}

// atOnce reports whether the drop was seen as one write. After a gap it may be the sum of many.
func (d *drop) atOnce() bool {
	after := d.After
	return after.Previous != "" && (after.Precision != record.Interval || after.Time.Sub(after.Earliest) < d.DriftAfter)
}

// follow sorts the dropped resources by what became of them on a site.
func (d *drop) follow(site *hublink.Site) {
	for _, item := range d.Lost {
		resource := site.Resource(item)
		if resource.Kind != "" && len(resource.Lives) == 0 && isExcerpt(resource.Key, d.Source) {
			d.withheld = true
		}
		// An agent can act on a change before the hub has noticed it.
		early := d.at.Add(-d.DriftAfter)
		lives := slices.DeleteFunc(slices.Clone(resource.Lives), func(l *lifecycle.Life) bool {
			return l.Born.Earliest.After(d.at) || l.Requested != nil && l.Requested.Latest.Before(early)
		})
		if len(lives) == 0 {
			continue
		}
		f := fate{site: site, life: lives[len(lives)-1], relisted: d.Relisted(d.After, site, resource.Key)}
		span := d.unlisted(f.relisted)
		if asked := f.life.Requested; asked != nil {
			if d.caused(site, *asked, span) {
				d.went = append(d.went, f)
				continue
			}
			span.Until = record.Earlier(span.Until, asked.Earliest)
		}
		if !d.Doubts(d.Drop) || d.Spares(f.life.Ref, d.Before, d.After) {
			continue
		}
		unclaimed := d.Unclaimed(site, f.life, d.Before.During.Since, span)
		if f.stayed = d.Count(site, unclaimed, hublink.Standing(d.After.Life), hublink.Standing(f.life)); f.stayed.Long {
			d.kept = append(d.kept, f)
		} else if unclaimed.Duration() >= d.DriftAfter {
			d.waiting = append(d.waiting, f)
		}
	}
}

// unlisted is the time from the drop until a statement undoes it, or the hub's object is asked to go.
func (d *drop) unlisted(undone *hublink.Statement) coverage.Interval {
	span := coverage.Interval{Since: d.at, Until: record.MaxTime}
	if undone != nil {
		span.Until = undone.During.Since
	}
	if asked := d.After.Life.Requested; asked != nil {
		span.Until = record.Earlier(span.Until, asked.Earliest)
	}
	return span
}

// caused reports whether a deletion can follow from the drop, and not from the hub's object or the site being removed.
func (d *drop) caused(site *hublink.Site, asked lifecycle.When, unlisted coverage.Interval) bool {
	until := record.Earlier(d.at.Add(slowestAgent), unlisted.Until.Add(lifecycle.Slack+d.skew(site)))
	if removed := d.After.Life.Requested; removed != nil {
		until = record.Earlier(until, removed.Earliest)
	}
	for _, s := range d.Standing(coverage.Interval{Since: d.at, Until: until}) {
		if s.During.Since.After(d.at) && !s.Names(site) {
			until = record.Earlier(until, s.During.Since)
		}
	}
	for _, withdrawn := range site.Withdrawn() {
		if withdrawn.Until.After(d.at) {
			until = record.Earlier(until, withdrawn.Since)
		}
	}
	return asked.Earliest.Before(until)
}

func (d *drop) skew(site *hublink.Site) time.Duration {
	return d.Skew(d.Key.Cluster, site.Cluster, coverage.Interval{Since: d.at, Until: d.at})
}

func isExcerpt(name record.Key, s *hublink.Source) bool {
	covered := s.Coverage(name.Cluster)
	return covered != nil && !slices.ContainsFunc(covered.Spans, func(span record.Coverage) bool { return !span.Excerpt })
}

// names words the resources of some fates, once each.
func names(fates []fate) []string {
	return distinct(fates, func(f fate) string { return f.life.String() })
}

func clusters(fates []fate) []string {
	return distinct(fates, func(f fate) string { return f.site.String() })
}

func distinct[T any](items []T, text func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, text(item))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}
