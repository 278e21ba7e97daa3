package coverage

import (
	"slices"
	"time"
)

// Interval is a stretch of time.
type Interval struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
}

// Duration is never negative.
func (i Interval) Duration() time.Duration { return max(0, i.Until.Sub(i.Since)) }

// Clip returns the part of i that lies within bounds, which may be empty.
func (i Interval) Clip(bounds Interval) Interval {
	return Interval{Later(i.Since, bounds.Since), Earlier(i.Until, bounds.Until)}
}

// Total adds up intervals that do not overlap.
func Total(intervals []Interval) (total time.Duration) {
	for _, interval := range intervals {
		total += interval.Duration()
	}
	return total
}

// Earlier returns the earlier of two times.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Less returns in order the parts of i that none of the others covers.
func (i Interval) Less(others ...Interval) []Interval {
	var rest []Interval
	for _, other := range slices.SortedFunc(slices.Values(others), func(a, b Interval) int { return a.Since.Compare(b.Since) }) {
		if other.Duration() == 0 {
			continue
		}
		if before := (Interval{i.Since, Earlier(other.Since, i.Until)}); before.Duration() > 0 {
			rest = append(rest, before)
		}
		i.Since = Later(i.Since, other.Until)
	}
	if i.Duration() > 0 {
		rest = append(rest, i)
	}
	return rest
}
