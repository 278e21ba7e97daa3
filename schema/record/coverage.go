package record

import (
	"slices"
	"strings"
	"time"
)

// Coverage says that a source missed no change to some kinds between two
// instants. A heartbeat repeats a span with a later Until and no kinds.
//
// A source that has reported an object reports its end before it claims any
// later coverage of that kind. So silence proves that an object still exists
// only within the coverage of a source that saw it.
type Coverage struct {
	Source string    `json:"source"`
	Span   string    `json:"span"`
	Since  time.Time `json:"since"`
	Until  time.Time `json:"until"`

	// ListedAfter is set by a source that reported every object of the watched
	// kinds at or after that time. What was last seen before it is gone.
	ListedAfter time.Time `json:"listedAfter,omitzero"`
	// Excerpt marks a span of which only some objects were passed on.
	Excerpt bool `json:"excerpt,omitempty"`

	// ClockOffsetMillis is the API server's clock less the shipper's, or less NATS's
	// where the shipper's is far from that. Recorded times are already on the API server's clock.
	ClockOffsetMillis int64 `json:"clockOffsetMillis,omitempty"`
	// ClusterUID is the UID of kube-system, which a reinstall changes.
	ClusterUID string `json:"clusterUID,omitempty"`

	// Watched holds kinds as GroupKind spells them.
	Watched []string `json:"watched,omitempty"`
	// Unwatched maps a kind to the reason why it is not watched.
	Unwatched map[string]string `json:"unwatched,omitempty"`
}

// HasKinds tells a span's full record from a heartbeat.
func (c *Coverage) HasKinds() bool { return len(c.Watched)+len(c.Unwatched) > 0 }

// FoldCoverage adds records to spans, each into the one that it repeats or extends.
func FoldCoverage(spans, records []Coverage) []Coverage {
	for _, c := range records {
		i := slices.IndexFunc(spans, func(span Coverage) bool { return span.Source == c.Source && span.Span == c.Span })
		if i < 0 {
			spans = append(spans, c)
			continue
		}
		until := Later(spans[i].Until, c.Until)
		if c.HasKinds() {
			spans[i] = c
		}
		spans[i].Until = until
	}
	return spans
}

// PartMark, with a digest of the selection, follows the name of a source of which an export holds only a part.
const PartMark = "~"

// WouldList reports whether the span's list would have held an object that some sources saw.
// An excerpt speaks only for the objects that were exported with it.
func (c *Coverage) WouldList(sources []string) bool {
	_, part, _ := strings.Cut(c.Source, PartMark)
	return !c.Excerpt || slices.ContainsFunc(sources, func(source string) bool {
		_, other, marked := strings.Cut(source, PartMark)
		return marked && other == part
	})
}

// KindNames lists what a kind may be called on a command line.
type KindNames struct {
	Group      string   `json:"group"`
	Kind       string   `json:"kind"`
	Plural     string   `json:"plural"`
	ShortNames []string `json:"shortNames,omitempty"`
}
