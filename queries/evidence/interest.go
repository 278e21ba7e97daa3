package evidence

import (
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
)

// Target is a part of the records. An empty cluster or namespace stands for any.
type Target struct {
	Cluster string `json:"cluster"`
	// Kind is spelt as GroupKind does, or is one of the constants below.
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	// With a Name, the subject is judged whenever that object is, and not for its records.
	Name string `json:"name"`
}

// The targets that are no kinds.
const (
	NewSpan     = "span"
	AnyCoverage = "coverage"
	AnyWrite    = "write"
)

// Interests says, for each target, up to when new records of it bear on a subject.
type Interests map[Target]time.Time

// Note adds a target to what has been looked at, for a lookup that the reader did not make itself.
func (q *Reader) Note(target Target) {
	q.asked[target] = true
	if target.Cluster != "" {
		q.Coverage(target.Cluster)
	}
}

// Interests returns all that has been looked at, for a conclusion about a range.
func (q *Reader) Interests(about coverage.Interval) Interests {
	interests := Interests{}
	for target := range q.asked {
		interests[target] = about.Until
		if target.Kind != NewSpan {
			continue
		}
		// Every heartbeat repeats its span's start, so they matter only while something is missing.
		if outages := q.World.CoverageOf(target.Cluster).Outages(about.Since, about.Until); len(outages) > 0 {
			interests[Target{Cluster: target.Cluster, Kind: AnyCoverage}] = outages[len(outages)-1].Until.Add(-time.Microsecond)
		}
	}
	return interests
}

// Add takes in other interests.
func (i Interests) Add(others Interests) {
	for target, until := range others {
		i[target] = record.Later(i[target], until)
	}
}
