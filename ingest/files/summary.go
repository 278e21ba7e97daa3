package files

import (
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/fleetline/fleetline/ingest/files/audit"
	"github.com/fleetline/fleetline/ingest/files/table"
	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// Summary counts what was read, before anything that is there twice is folded.
type Summary struct {
	// Format is the first of Formats.
	Format         string         `json:"-"`
	Formats        []string       `json:"formats"`
	Clusters       []string       `json:"clusters"`
	Files          int            `json:"files"`
	FilesByCluster map[string]int `json:"filesByCluster,omitempty"`

	// Objects counts every version of an object, and no Event. Terminating counts each object once.
	Objects     int            `json:"objects"`
	ObjectUIDs  Distinct       `json:"objectUids"`
	Kinds       map[string]int `json:"kinds,omitempty"`
	Terminating Distinct       `json:"terminating"`
	// Leaving holds the first MaxLeaving terminating objects of any dump.
	Leaving []Leaving `json:"leaving,omitempty"`
	Created Range     `json:"created,omitzero"`

	// Events includes Rows.
	Events               int      `json:"events"`
	EventUIDs            Distinct `json:"eventUids"`
	Warnings             int      `json:"warnings"`
	WithoutLastTimestamp int      `json:"withoutLastTimestamp"`
	EventTimes           Range    `json:"eventTimes,omitzero"`

	Rows        int   `json:"rows"`
	Occurrences int64 `json:"occurrences"`
	LastSeen    Range `json:"lastSeen,omitzero"`

	WatchEvents map[string]int `json:"watchEvents,omitempty"`

	AuditEntries int            `json:"auditEntries"`
	AuditIDs     Distinct       `json:"auditIds"`
	Verbs        map[string]int `json:"verbs,omitempty"`
	Stages       map[string]int `json:"stages,omitempty"`
	WriteCodes   map[string]int `json:"writeCodes,omitempty"`

	// Changes and Requests count the records that were made, and Since and Until bound their coverage.
	Changes  int       `json:"changes"`
	Requests int       `json:"requests"`
	Since    time.Time `json:"since,omitzero"`
	Until    time.Time `json:"until,omitzero"`

	// Taken holds the times of snapshots and tables, by how they are known.
	Taken   map[record.Dating]Range `json:"taken,omitempty"`
	Skipped []Skipped               `json:"skipped,omitempty"`
	Notes   []string                `json:"notes,omitempty"`
	Faults  []error                 `json:"-"`
}

// Skipped counts the things of one sort that gave no record for one reason.
type Skipped struct {
	What  string `json:"what"`
	Why   string `json:"why"`
	Count int    `json:"count"`
	First string `json:"first,omitempty"`
}

// MaxLeaving bounds Summary.Leaving. The view deletions has them all.
const MaxLeaving = 100

// Leaving is an object that has a deletionTimestamp.
type Leaving struct {
	record.Ref
	DeletionTimestamp time.Time `json:"deletionTimestamp"`
	GraceSeconds      int64     `json:"graceSeconds"`
	Finalizers        []string  `json:"finalizers"`
}

// Range is zero until it has a time.
type Range struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
}

// Add widens the range to a time, unless that is zero.
func (r *Range) Add(t time.Time) { widen(&r.Since, &r.Until, t) }

func widen(since, until *time.Time, t time.Time) {
	if !t.IsZero() && (since.IsZero() || t.Before(*since)) {
		*since = t
	}
	*until = record.Later(*until, t)
}

// MaxDistinct is how far different values are counted, so that memory does not grow with the input.
const MaxDistinct = 250_000

// Distinct counts different texts.
type Distinct struct{ hashes map[uint64]struct{} }

func (d *Distinct) add(text string) {
	if d.hashes == nil {
		d.hashes = map[uint64]struct{}{}
	}
	if text != "" && len(d.hashes) <= MaxDistinct {
		d.hashes[xxhash.Sum64String(text)] = struct{}{}
	}
}

// Count is not exact beyond MaxDistinct.
func (d Distinct) Count() (count int, exact bool) { return len(d.hashes), len(d.hashes) <= MaxDistinct }

// MarshalJSON gives the count, or null if that is not exact.
func (d Distinct) MarshalJSON() ([]byte, error) {
	if count, exact := d.Count(); exact {
		return strconv.AppendInt(nil, int64(count), 10), nil
	}
	return []byte("null"), nil
}

// count keeps few enough names that a file cannot fill memory with them.
func count(counts *map[string]int, name string, n int) {
	if *counts == nil {
		*counts = map[string]int{}
	}
	if (*counts)[name] == 0 && len(*counts) >= 10_000 {
		name = "other"
	}
	(*counts)[name] += n
}

func appendNew(items []string, item string) []string {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}

func (s *Summary) noteFormat(format string) {
	s.Formats = appendNew(s.Formats, format)
	s.Format = s.Formats[0]
}

func (s *Summary) noteCluster(name string) { s.Clusters = appendNew(s.Clusters, name) }

func (s *Summary) note(text string) { s.Notes = appendNew(s.Notes, text) }

func (s *Summary) noteDating(at time.Time, dating record.Dating, timeWasGiven bool) {
	if s.Taken == nil {
		s.Taken = map[record.Dating]Range{}
	}
	taken := s.Taken[dating]
	taken.Add(at)
	if s.Taken[dating] = taken; timeWasGiven && dating != record.DatedByUser {
		s.note("It holds times later than --at, so it cannot have been taken then. Check the time's zone.")
	}
}

func (s *Summary) skip(what, why, where string, n int) {
	if at := slices.IndexFunc(s.Skipped, func(k Skipped) bool { return k.What == what && k.Why == why }); at >= 0 {
		s.Skipped[at].Count += n
	} else if n > 0 {
		s.Skipped = append(s.Skipped, Skipped{what, why, n, where})
	}
}

func (s *Summary) countRecords(cluster string, records record.Batch) {
	s.noteCluster(cluster)
	s.Changes, s.Requests = s.Changes+len(records.Changes), s.Requests+len(records.Requests)
	for _, span := range records.Coverage {
		widen(&s.Since, &s.Until, span.Since)
		widen(&s.Since, &s.Until, span.Until)
	}
}

func (s *Summary) countObject(ref record.Ref, object tree.Map) {
	metadata := object["metadata"]
	if !ref.IsEvent() {
		s.Objects++
		s.ObjectUIDs.add(tree.String(metadata, "uid"))
		count(&s.Kinds, ref.Kind, 1)
		if s.Created.Add(tree.Time(metadata, "creationTimestamp")); !tree.Time(metadata, "deletionTimestamp").IsZero() {
			s.Terminating.add(ref.UID)
		}
		return
	}
	s.Events++
	if s.EventUIDs.add(tree.String(metadata, "uid")); tree.String(object, "type") == "Warning" {
		s.Warnings++
	}
	if tree.Time(object, "lastTimestamp").IsZero() && tree.Time(object, "deprecatedLastTimestamp").IsZero() {
		s.WithoutLastTimestamp++
	}
	for _, field := range []string{"firstTimestamp", "lastTimestamp", "deprecatedFirstTimestamp", "deprecatedLastTimestamp", "eventTime"} {
		s.EventTimes.Add(tree.Time(object, field))
	}
	s.EventTimes.Add(tree.Time(object, "series", "lastObservedTime"))
}

func (s *Summary) noteLeaving(object tree.Map) {
	if due := tree.Time(object, "metadata", "deletionTimestamp"); !due.IsZero() && len(s.Leaving) < MaxLeaving {
		ref := track.RefOf(object)
		s.Leaving = append(slices.DeleteFunc(s.Leaving, func(l Leaving) bool { return l.Ref == ref }),
			Leaving{
				ref, due, tree.Int(object, "metadata", "deletionGracePeriodSeconds"), append([]string{}, track.FinalizersOf(object)...),
			})
	}
}

func (s *Summary) countRow(row table.Row, event record.Event) {
	if s.Events, s.Rows, s.Occurrences = s.Events+1, s.Rows+1, s.Occurrences+row.Count; row.Type == "Warning" {
		s.Warnings++
	}
	if row.LastSeen.Known() {
		s.LastSeen.Add(event.Last)
	} else {
		s.note("Rows whose age is <unknown> are kept, and date nothing.")
	}
	if event.Regarding.Kind == "" || event.Regarding.Name == "" {
		s.note("Some rows do not show which object they are about. Paste the command above them, or the whole of its output.")
	}
}

func (s *Summary) countEntry(e *audit.Entry) {
	s.AuditEntries++
	s.AuditIDs.add(e.AuditID)
	count(&s.Verbs, e.Verb, 1)
	if count(&s.Stages, e.Stage, 1); e.Writes() && e.Status.Code != 0 {
		count(&s.WriteCodes, strconv.FormatInt(e.Status.Code, 10), 1)
	}
}
