package history

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
)

// neighbours is what is stored about a name on either side of an instant.
type neighbours struct {
	key      record.Key
	at       time.Time
	coverage *coverage.Cluster
	// last is the last version dated up to the instant, and next follows it. Either may be nil.
	last, next *record.Change
	// While last is a live version, sources saw its object, and lastSeen is when the object's newest version was last seen.
	sources  []string
	lastSeen time.Time
}

// absence returns nil if last is the version to show.
func (m *neighbours) absence() *Absent {
	absent := &Absent{Subject: m.key, At: m.at, Notes: []string{}}
	if m.next != nil {
		absent.NextRecorded = m.next.Time
	}
	listed, unlisted := m.unlistedAt()
	switch {
	case m.successorExisted():
		absent.Reason = NotRecorded
		return absent
	case m.last == nil:
		absent.Reason = DidNotExist
		// An earlier object may have had the name unseen.
		if note := m.blindSpot(nil); note != "" {
			absent.Reason, absent.Notes = NotRecorded, []string{note}
		}
		return absent
	case m.last.Deleted():
		absent.DeletedAt = m.last.Time
		if m.last.Precision == record.Interval {
			absent.DeletedAfter = m.last.Earliest
		}
	case unlisted:
		absent.DeletedAt = listed
		absent.DeletedAfter = record.Later(m.lastSeen, m.coverage.VouchedUntil(m.sources, m.key.GroupKind(), listed))
		absent.Notes = append(absent.Notes, "The deletion was not seen: a later list of its kind lacked it.")
	default:
		return nil
	}
	absent.Reason = Deleted
	if note := m.blindSpot(nil); note != "" && m.key.UID == "" {
		absent.Notes = append(absent.Notes, note+" Another object may have had the name by then.")
	}
	return absent
}

// successorExisted reports whether the next object under the name may have been there before its first record.
func (m *neighbours) successorExisted() bool {
	if m.next == nil || m.last != nil && (m.last.UID == m.next.UID || m.next.Restored()) {
		return false
	}
	// A creation seen as it happened is dated better than by its truncated creationTimestamp.
	if m.next.Op == record.OpCreate && m.next.Precision == record.Exact {
		return false
	}
	return !m.next.Created.After(m.at)
}

// unlistedAt returns when a complete list lacked the live object, if one had by the instant.
func (m *neighbours) unlistedAt() (time.Time, bool) {
	if m.last == nil || m.last.Deleted() {
		return time.Time{}, false
	}
	listed, found := m.coverage.FirstListAfter(m.sources, m.key.GroupKind(), m.lastSeen)
	return listed, found && !listed.After(m.at) && !m.watchedBy(m.sources)
}

// doubts says why last may not be the version that stood.
func (m *neighbours) doubts() []string {
	notes := []string{}
	if note := m.blindSpot(m.sources); note != "" {
		notes = append(notes, note+" This is the last version seen before; the object may have changed or gone.")
	}
	if m.last.Precision == record.Second && m.at.Sub(m.last.Time) < time.Second {
		notes = append(notes, fmt.Sprintf("Version %s is dated only to the second, so it may have been written just after this time.",
			m.last.ResourceVersion))
	}
	switch next := m.next; {
	case next == nil:
	case (next.UID != m.last.UID || next.Op == record.OpBaseline) && m.watchedBy(m.sources):
		// What another source found later casts no doubt on an instant that was watched.
	case next.UID != m.last.UID:
		notes = append(notes, fmt.Sprintf("Its deletion was not seen, but another object had the name by %s.", clock(next.Time)))
	case next.Precision == record.Interval && !next.Earliest.After(m.at):
		event := "Version " + next.ResourceVersion + " was written"
		if next.Deleted() {
			event = "It was deleted"
		}
		notes = append(notes, fmt.Sprintf("%s between %s and %s, which may be before this time.",
			event, clock(record.Later(next.Earliest, m.last.Time)), clock(next.Time)))
	case m.versionMissing():
		notes = append(notes, fmt.Sprintf("Version %s came after this one and is not stored; it may have been written by this time.",
			next.Previous))
	}
	return notes
}

func (m *neighbours) versionMissing() bool {
	order, _ := record.CompareResourceVersions(m.next.Previous, m.last.ResourceVersion)
	return order > 0
}

// watchedBy reports whether one of the sources, or any source if they are nil, watched the kind at the instant.
func (m *neighbours) watchedBy(sources []string) bool {
	return slices.ContainsFunc(m.spans(sources), func(span record.Coverage) bool {
		return !span.Since.After(m.at) && !span.Until.Before(m.at)
	})
}

func (m *neighbours) spans(sources []string) []record.Coverage {
	if m.coverage == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.coverage.Spans), func(span record.Coverage) bool {
		// An excerpt's silence says nothing of an object that it did not carry.
		relevant := sources == nil && !span.Excerpt || slices.Contains(sources, span.Source)
		return !relevant || !slices.Contains(span.Watched, m.key.GroupKind())
	})
}

// blindSpot describes the lack of coverage at the instant, or returns "".
func (m *neighbours) blindSpot(sources []string) string {
	if m.watchedBy(sources) || m.last != nil && m.last.Time.Equal(m.at) {
		return ""
	}
	var ended, resumed time.Time
	for _, span := range m.spans(sources) {
		if span.Until.Before(m.at) {
			ended = record.Later(ended, span.Until)
		} else if resumed.IsZero() {
			resumed = span.Since
		}
	}
	switch {
	case ended.IsZero() && resumed.IsZero():
		return "No coverage vouches for it at any time."
	case ended.IsZero():
		return fmt.Sprintf("Its coverage begins at %s, after this time.", clock(resumed))
	case resumed.IsZero():
		return fmt.Sprintf("Its coverage ends at %s, before this time.", clock(ended))
	}
	return fmt.Sprintf("Its coverage has a gap from %s to %s.", clock(ended), clock(resumed))
}
