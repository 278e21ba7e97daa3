package record

import (
	"slices"
	"strings"
	"time"
)

// RestoredPrefix begins the name of the source that follows a restore. It carries the highest resourceVersion that was
// seen before, since the cluster will use the numbers up to that again.
func RestoredPrefix(highest string) string { return RestoredSource + highest + "-" }

// ReusedUpTo is the number that RestoredPrefix put in a source's name, or "".
func ReusedUpTo(source string) string {
	rest, restored := strings.CutPrefix(source, RestoredSource)
	if highest, _, marked := strings.Cut(rest, "-"); restored && marked {
		return highest
	}
	return ""
}

// Branch completes the identity of a version that a source saw. It is empty unless a restore may have given its number to two versions.
func Branch(source, resourceVersion string) string {
	if order, ok := CompareResourceVersions(resourceVersion, ReusedUpTo(source)); ok && order <= 0 {
		return wholeSource(source)
	}
	return ""
}

func wholeSource(source string) string {
	whole, _, _ := strings.Cut(source, PartMark)
	return whole
}

// Restored reports whether the change shows an object as a restore left it.
func (c *Change) Restored() bool {
	return c.Op == OpBaseline && strings.HasPrefix(c.Source, RestoredSource)
}

// Restores are the restores that an object or a name has been through, the earliest first.
type Restores struct {
	Sources []string
	Times   []time.Time
}

// Add takes sightings in order of time. Of each source, the first counts.
func (r *Restores) Add(source string, at time.Time) {
	if source = wholeSource(source); !slices.Contains(r.Sources, source) {
		r.Sources, r.Times = append(r.Sources, source), append(r.Times, at)
	}
}

// By counts those that had happened by an instant.
func (r Restores) By(at time.Time) (count int) {
	for count < len(r.Times) && !r.Times[count].After(at) {
		count++
	}
	return count
}

// Before counts those before a change. ResourceVersions order only the changes that have the same count.
func (r Restores) Before(c *Change) int {
	// A time that was cut to the second may seem earlier than its own source's list.
	return max(r.By(c.Time), slices.Index(r.Sources, wholeSource(c.Source))+1)
}
