package files

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/fleetline/fleetline/ingest/archive"
	"github.com/fleetline/fleetline/ingest/document"
	"github.com/fleetline/fleetline/ingest/redact"
	"github.com/fleetline/fleetline/ingest/track"
	"github.com/fleetline/fleetline/ingest/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// Events wait to be put in order within this much text.
const sortWindowBytes = 32 << 20

// timekeeper dates a stream's events, and holds them back until it can.
type timekeeper interface {
	add(event watchEvent, object tree.Map) (ready []watchEvent, err error)
	flush() []watchEvent
	// span is the time in which the watch is known to have run. Objects from before start are baselines.
	span() (start, since, until time.Time)
}

// watchStream replays recorded watch events through the shipper's own trackers.
type watchStream struct {
	*reader
	cluster, source string
	clock           timekeeper
	redactor        *redact.Redactor
	trackers        map[string]*track.Tracker
}

func (r *reader) watchStream(file archive.File, doc document.Document, rest next) error {
	cluster, fault := r.clusterOfStream(file)
	if fault != nil {
		return fault
	}
	r.noteCluster(cluster)
	s := watchStream{reader: r, cluster: cluster, clock: &receipts{}, redactor: redact.New(r.HashKey, cluster), trackers: map[string]*track.Tracker{}}
	if doc.Get("observedAt").Str == "" {
		s.clock = &ownTimes{closed: cmp.Or(r.At, file.Modified.UTC().Truncate(time.Second)), previous: map[string]time.Time{}}
		r.note(`Without "observedAt", changes are dated by the objects' own times: to the second, or only between two others. The end of a deletion has none.`)
	}
	for ; fault == nil; doc, fault = rest() {
		ready, err := s.take(doc)
		if err != nil {
			fault = doc.Fault(err)
			break
		}
		if err := s.replay(ready); err != nil {
			return err
		}
	}
	if err := s.replay(s.clock.flush()); err != nil {
		return err
	}
	_, since, until := s.clock.span()
	if errors.Is(fault, io.EOF) {
		// Only a file that was read to its end vouches for the time after its last record.
		if fault = nil; r.At.After(until) {
			until = r.At
		}
	}
	if len(s.trackers) == 0 {
		return fault
	}
	watched := slices.Sorted(maps.Keys(s.trackers))
	span := record.Coverage{Source: s.source, Span: record.Digest(watched...), Since: since, Until: until, Watched: watched}
	return cmp.Or(r.emit(cluster, record.Batch{Coverage: []record.Coverage{span}}), fault)
}

func (s *watchStream) take(doc document.Document) (ready []watchEvent, err error) {
	var event watchEvent
	object, err := event.parse(doc)
	if err != nil {
		return nil, err
	}
	if event.Type != bookmark && record.NeverRecorded[record.GroupKind(event.names.Group, event.names.Kind)] != "" {
		s.admit(object)
		return nil, nil
	}
	if ready, err = s.clock.add(event, object); err != nil {
		return nil, err
	}
	if count(&s.WatchEvents, string(event.Type), 1); object != nil {
		s.admit(object)
	}
	return ready, nil
}

func (s *watchStream) replay(events []watchEvent) error {
	for _, event := range events {
		if s.source == "" {
			// The same for a cut copy of the file and the whole one, so that the whole continues the cut.
			s.source = record.StreamSource + record.Digest(event.at.String(), event.names.Kind, event.version)
		}
		if event.Type == bookmark {
			continue
		}
		var records record.Batch
		kind := record.GroupKind(event.names.Group, event.names.Kind)
		if s.trackers[kind] == nil {
			start, _, _ := s.clock.span()
			s.trackers[kind] = track.New(s.source, start, s.redactor)
			records.Kinds = []record.KindNames{event.names}
		}
		object, err := tree.Decode(event.Object)
		if err != nil {
			return err
		}
		object["kind"] = event.names.Kind // As parse spelt it.
		observed, err := s.trackers[kind].Observe(track.Sighting{Action: event.Type, Object: object, At: event.at, NotBefore: event.notBefore})
		if err != nil {
			return err
		}
		for i := 0; event.stamped && i < len(observed.Changes); i++ {
			c := &observed.Changes[i]
			c.Time, c.Precision, c.Earliest = event.at, record.Second, time.Time{}
		}
		records.Append(observed)
		if err := s.emit(s.cluster, records); err != nil {
			return err
		}
	}
	return nil
}

// receipts goes by observedAt, and sorts in case streams were merged carelessly.
type receipts struct {
	window       []watchEvent
	size         int
	since, until time.Time
}

func (c *receipts) add(event watchEvent, _ tree.Map) ([]watchEvent, error) {
	if event.at.IsZero() {
		return nil, errors.New(`the watch event has no "observedAt", though those before it have; import what follows as a file of its own`)
	}
	widen(&c.since, &c.until, event.at)
	if c.window, c.size = append(c.window, event), c.size+len(event.Object); c.size > sortWindowBytes {
		return c.flush(), nil
	}
	return nil, nil
}

func (c *receipts) flush() (ready []watchEvent) {
	slices.SortStableFunc(c.window, func(a, b watchEvent) int {
		return cmp.Or(a.at.Compare(b.at), cmp.Compare(len(a.version), len(b.version)), cmp.Compare(a.version, b.version))
	})
	ready, c.window, c.size = c.window, nil, 0
	return ready
}

func (c *receipts) span() (start, since, until time.Time) { return c.since, c.since, c.until }
