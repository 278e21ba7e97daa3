package lifecycle

import (
	"time"

	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// When is when something happened, as well as that is known.
type When struct {
	Earliest, Latest time.Time
	Precision        record.Precision
	// Version is the resourceVersion of the very write, if that was seen.
	Version string
}

func exactly(at time.Time, version string) When { return When{at, at, record.Exact, version} }

func stamped(at time.Time) When { return When{Earliest: at, Latest: at, Precision: record.Second} }

// Separate watches can deliver this far out of order.
const receiptJitter = 250 * time.Millisecond

// After reports whether m surely came after other.
func (m When) After(other When) bool {
	if other.Precision == record.Second {
		return !m.Earliest.Before(other.Latest.Add(time.Second))
	}
	lead := m.Earliest.Sub(other.Latest)
	// Kubernetes promises no order between kinds, but on one etcd there is one, and it beats receipt times.
	if order, ok := record.CompareResourceVersions(m.Version, other.Version); ok && lead.Abs() < receiptJitter {
		return order > 0
	}
	return lead > 0
}

// Coarser returns the less precise of two precisions.
func Coarser(a, b record.Precision) record.Precision {
	if a == record.Exact || b == record.Interval {
		return b
	}
	return a
}

// Witness makes evidence of something that happened to the object. What nobody saw happen is inferred.
func (l *Life) Witness(when When, text string) finding.Evidence {
	evidence := finding.Evidence{Time: when.Latest, Confidence: finding.Observed, Text: text, Object: l.Key, ResourceVersion: when.Version}
	if when.Precision == record.Interval {
		evidence.Confidence = finding.Inferred
		if !when.Earliest.IsZero() {
			evidence.Text += ", at some time after " + wording.Time(when.Earliest)
		}
	}
	return evidence
}
