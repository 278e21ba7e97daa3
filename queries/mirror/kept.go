package mirror

import (
	"maps"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/inquiry"
	"github.com/fleetline/fleetline/queries/lifecycle"
	"github.com/fleetline/fleetline/schema/record"
)

// Spares reports whether one of some statements asks for a resource to be left when it is no longer listed.
func (s *Source) Spares(resource record.Ref, statements ...*Statement) bool {
	removal := s.Mirror.Removal
	return removal == nil || slices.Contains(removal.KeepKinds, resource.GroupKind()) || slices.ContainsFunc(statements, func(statement *Statement) bool {
		return removal.KeepAll.Any(statement.Text) || removal.KeepListed != "" &&
			slices.ContainsFunc(itemsIn(s.loader.Inquiry, statement.Get(removal.KeepListed)), Item{Ref: resource}.fits)
	})
}

// Unclaimed returns the part of a span, from its start, in which nothing gave an unlisted resource a reason to stay:
// a mark that keeps it, a new owner, or another object's list. The resource was last listed at an instant.
func (s *Source) Unclaimed(site *Site, resource *lifecycle.Life, listed time.Time, span coverage.Interval) coverage.Interval {
	removal := s.Mirror.Removal
	prefixes := []string{"metadata.ownerReferences"}
	for _, path := range slices.AppendSeq(slices.Clone(removal.Marks), maps.Keys(removal.KeepMarked)) {
		prefixes = append(prefixes, plainStart.FindStringSubmatch(path)[1])
	}
	versions := s.Versions(resource, coverage.Interval{Since: listed, Until: span.Until}, prefixes...)
	for _, v := range versions {
		passed := slices.ContainsFunc(removal.Marks, func(path string) bool { return v.Text(path) != versions[0].Text(path) })
		if v.Body == nil || passed || removal.KeepMarked.Any(v.Text) || s.changedOwners(site, versions[0], v) {
			span.Until = coverage.Earlier(span.Until, v.Time)
		}
	}
	if span.Duration() >= s.DriftAfter {
		span.Until = s.adopted(site, resource, span)
	}
	return span
}

// changedOwners reports whether a resource has an owner other than the copy, or was let go by that.
func (s *Source) changedOwners(site *Site, first, now *inquiry.Object) bool {
	return len(now.Owners) < len(first.Owners) || slices.ContainsFunc(now.Owners, func(owner record.Owner) bool {
		return !slices.ContainsFunc(site.Copies, func(counterpart *Version) bool {
			return counterpart.Kind == owner.Kind && counterpart.Name == owner.Name
		})
	})
}

// adopted returns when, within a span, another object in the source's namespace declared the resource, or else the span's end.
func (s *Source) adopted(site *Site, resource *lifecycle.Life, span coverage.Interval) time.Time {
	if !s.Is(catalogue.Declared) {
		return span.Until
	}
	var names []record.Key
	for _, life := range s.Select(inquiry.Selector{Cluster: s.Key.Cluster, Kind: s.Mirror.Kind, Namespace: s.Key.Namespace}) {
		if name := life.WithoutUID(); name != s.Key {
			names = append(names, name)
		}
	}
	s.loader.readVersions(names)
	for _, name := range slices.Compact(names) {
		for _, v := range s.loader.versions[name] {
			other := s.state(v, map[string]*Site{})
			if v.During.Clip(span).Duration() > 0 && other.Names(site) && slices.ContainsFunc(other.Listed, Item{Ref: resource.Ref}.fits) {
				span.Until, site.Grounds = coverage.Later(span.Since, v.During.Since), append(site.Grounds, v.Life.Key)
			}
		}
	}
	return span.Until
}
