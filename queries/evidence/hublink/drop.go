package hublink

import (
	"slices"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/schema/record"
)

// Drop is a version that lacks items which the one before listed.
type Drop struct {
	Before, After *Statement
	Lost          []Item
}

func (s *Source) drops() (drops []Drop) {
	for i := 1; i < len(s.Statements); i++ {
		before, after := s.Statements[i-1], s.Statements[i]
		if before.Life == after.Life && before.HasList && after.HasList && !after.Deleting() && !slices.Equal(before.Listed, after.Listed) {
			if lost := Without(before.Listed, after.Listed); len(lost) > 0 {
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
	for _, later := range s.Statements[after.index+1 : max(after.index, s.lastUnknown, s.lastListed[resource.Name])+1] {
		if !later.Known() || later.Names(site) && site.Among(later.Listed, resource) {
			return later
		}
	}
	return nil
}

// Among reports whether one of some items stands for a resource.
func (s *Site) Among(items []Item, resource record.Key) bool {
	return slices.ContainsFunc(items, func(item Item) bool { return item.Name == resource.Name && s.resources[item].Key == resource })
}
