package hublink

import (
	"slices"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
)

// Join sorts intervals, and makes one of those that touch. It drops empty ones.
func Join(intervals []coverage.Interval) (joined []coverage.Interval) {
	for _, next := range slices.SortedFunc(slices.Values(intervals), func(a, b coverage.Interval) int { return a.Since.Compare(b.Since) }) {
		switch last := len(joined) - 1; {
		case next.Duration() == 0:
		case last >= 0 && !next.Since.After(joined[last].Until):
			joined[last].Until = record.Later(joined[last].Until, next.Until)
		default:
			joined = append(joined, next)
		}
	}
	return joined
}

// Subtract returns the parts of some intervals that lie outside all the holes.
func Subtract(intervals, holes []coverage.Interval) (left []coverage.Interval) {
	for _, interval := range Join(intervals) {
		left = append(left, interval.Less(holes...)...)
	}
	return left
}
