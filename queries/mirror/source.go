// Package mirror sets what an object on a hub says of managed clusters beside what was recorded on them.
// The analyses of drift and of prunes are functions over its Source.
package mirror

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/inquiry"
	"github.com/fleetline/fleetline/queries/lifecycle"
	"github.com/fleetline/fleetline/schema/record"
)

// Source is a name on a hub, read by one entry of the catalogue.
type Source struct {
	// Inquiry is for the few lookups that follow a disagreement. What it looks at is watched by kind, not by name.
	*inquiry.Inquiry
	Mirror *catalogue.Mirror
	Key    record.Key
	// Statements holds the versions that bear on the comparison, across all lives under the name.
	Statements []*Statement
	Sites      []*Site

	loader  *loader
	verdict *inquiry.Verdict
}

// Version is an object's content, with the time for which that stood. The last of a living object stands until record.MaxTime.
type Version struct {
	*inquiry.Object
	During coverage.Interval
}

// Statement is what one version of the hub's object says.
type Statement struct {
	*Version
	// Applies is false if the content is not stored, or the catalogue's entry is not for this version.
	Applies bool
	// Clusters holds each cluster's item, where the object has one.
	Clusters map[string]gjson.Result
	// HasList is false if what the object lists is unknown.
	HasList         bool
	Listed, Present []Item
}

// Site is one cluster that a source speaks of.
type Site struct {
	// Name is the hub's name for it. Cluster is the one that it is recorded under, or "".
	Name, Cluster string
	// Copies holds the versions of the object's counterpart there.
	Copies []*Version
	// Grounds are the objects by which it was matched, and its outages known.
	Grounds []record.Key

	resources map[Item]Resource
}

// Resource is a name on a site, with the objects that have had it.
type Resource struct {
	record.Key
	Lives []*lifecycle.Life
}

// Resource returns what an item stands for. Its kind is empty if the site never watched that, or several would fit.
func (s *Site) Resource(item Item) Resource { return s.resources[item] }

// String prefers the name that commands take.
func (s *Site) String() string { return cmp.Or(s.Cluster, s.Name) }

// Names reports whether the statement speaks of a site.
func (s *Statement) Names(site *Site) bool {
	_, named := s.Clusters[site.Name]
	return named
}

// Undisturbed is the part of the version's time before the object was asked to go.
func (v *Version) Undisturbed() coverage.Interval {
	during := v.During
	if v.Life.Requested != nil {
		during.Until = coverage.Earlier(during.Until, v.Life.Requested.Earliest)
	}
	return during
}

// Witness makes evidence of what a version holds.
func (v *Version) Witness(format string, args ...any) finding.Evidence {
	text := "on " + v.Life.Cluster + ", " + fmt.Sprintf(format, args...)
	return finding.Evidence{Time: v.During.Since, Confidence: finding.Observed, Text: text, Object: v.Life.Key, ResourceVersion: v.ResourceVersion}
}

// Witness makes evidence of a moment in an object's life, naming its cluster.
func Witness(life *lifecycle.Life, when lifecycle.Moment, format string, args ...any) finding.Evidence {
	return life.Witness(when, "on "+life.Cluster+", "+fmt.Sprintf(format, args...))
}

// Agent is who keeps the two sides alike.
func (s *Source) Agent() string { return cmp.Or(s.Mirror.Agent, "its controller") }

// Is reports whether the source has a list of one origin.
func (s *Source) Is(origin catalogue.Origin) bool {
	return s.Mirror.Lists != nil && s.Mirror.Lists.Origin == origin
}

// Drop is a version that lacks items which the one before listed.
type Drop struct {
	Before, After *Statement
	Lost          []Item
}

// Drops returns the changes that took items from the list while the object lived.
func (s *Source) Drops() (drops []Drop) {
	for i := 1; i < len(s.Statements); i++ {
		before, after := s.Statements[i-1], s.Statements[i]
		if before.Life == after.Life && before.HasList && after.HasList && !after.Deleting() {
			if lost := without(before.Listed, after.Listed); len(lost) > 0 {
				drops = append(drops, Drop{before, after, lost})
			}
		}
	}
	return drops
}

// A sweeping drop loses at least this many items.
const sweep = 3

// Sweeping reports whether several items went and the list shrank by half or more. Renaming does not shrink it.
func (d Drop) Sweeping() bool {
	return len(d.Lost) >= sweep && 2*len(d.After.Listed) <= len(d.Before.Listed)
}

// Doubts reports whether a drop may be the hub's mistake, rather than an order that the agent must follow.
func (s *Source) Doubts(d Drop) bool {
	return s.Is(catalogue.Computed) && len(d.Lost) > 1 || s.Is(catalogue.Live) && d.Sweeping()
}

// Relisted returns the first statement after another that lists a resource for a site, or may. It is nil if there is none.
func (s *Source) Relisted(after *Statement, site *Site, resource record.Key) *Statement {
	for _, later := range s.Statements[slices.Index(s.Statements, after)+1:] {
		if later.Body == nil || later.Names(site) && site.Among(later.Listed, resource) {
			return later
		}
	}
	return nil
}

// Among reports whether one of some items stands for a resource.
func (s *Site) Among(items []Item, resource record.Key) bool {
	return slices.ContainsFunc(items, func(item Item) bool { return item.Name == resource.Name && s.resources[item].Key == resource })
}
