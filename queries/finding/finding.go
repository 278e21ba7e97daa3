// Package finding defines what Fleetline reports, and lists it.
package finding

import (
	"slices"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

// The types of findings that the analyser makes.
const (
	Stall   = "stall"
	Race    = "race"
	HotLoop = "hotloop"
	Silence = "silence"
	Drift   = "drift"
	Prune   = "prune"
)

// Types lists them all.
var Types = []string{Stall, Race, HotLoop, Silence, Drift, Prune}

// Confidence says whether a statement was recorded or worked out.
type Confidence string

// An inferred statement fits the evidence, and could still be wrong.
const (
	Observed Confidence = "observed"
	Inferred Confidence = "inferred"
)

// Finding is one incident. Its ID stays the same when its cause or its end changes.
type Finding struct {
	ID      string     `json:"id"`
	Type    string     `json:"type"`
	Cause   string     `json:"cause"`
	Cluster string     `json:"cluster"`
	Subject record.Ref `json:"subject"`
	Start   time.Time  `json:"start"`
	// End is nil while it lasts. The duration then runs to the last instant at which it was known to last.
	End             *time.Time `json:"end"`
	DurationSeconds float64    `json:"durationSeconds"`
	Summary         string     `json:"summary"`
	Confidence      Confidence `json:"confidence"`
	Actors          []string   `json:"actors"`
	// Related holds the other objects whose records the finding rests on.
	Related   []record.Key  `json:"related"`
	Evidence  []Evidence    `json:"evidence"`
	Unknowns  []string      `json:"unknowns"`
	NextSteps []string      `json:"nextSteps"`
	Stall     *Blockage     `json:"stall,omitempty"`
	Loop      *Loop         `json:"loop,omitempty"`
	Drift     *Disagreement `json:"drift,omitempty"`
}

// Evidence is one statement, with the version that shows it where there is one.
type Evidence struct {
	Time            time.Time  `json:"time"`
	Confidence      Confidence `json:"confidence"`
	Text            string     `json:"text"`
	Object          record.Key `json:"object"`
	ResourceVersion string     `json:"resourceVersion,omitempty"`
}

// ID derives a finding's identifier from what stays the same throughout it.
func ID(findingType string, parts ...string) string {
	return findingType + "-" + record.Digest(parts...)[:12]
}

// Key names the subject in the fleet.
func (f Finding) Key() record.Key { return record.Key{Cluster: f.Cluster, Ref: f.Subject} }

// Tidy puts the lists in order, without repeats, and makes empty ones [] in JSON.
func (f Finding) Tidy() Finding {
	f.Actors = slices.DeleteFunc(distinct(f.Actors), func(actor string) bool { return actor == "" })
	f.Related = slices.DeleteFunc(distinct(f.Related), func(key record.Key) bool { return key == f.Key() })
	f.Evidence, f.Unknowns, f.NextSteps = InOrder(f.Evidence), distinct(f.Unknowns), distinct(f.NextSteps)
	return f
}

// InOrder sorts evidence by time, without repeats.
func InOrder(evidence []Evidence) []Evidence {
	evidence = distinct(evidence)
	slices.SortStableFunc(evidence, func(a, b Evidence) int { return a.Time.Compare(b.Time) })
	return evidence
}

func distinct[T comparable](items []T) []T {
	kept, seen := []T{}, map[T]bool{}
	for _, item := range items {
		if !seen[item] {
			kept, seen[item] = append(kept, item), true
		}
	}
	return kept
}
