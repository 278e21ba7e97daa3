package files

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/fleetline/fleetline/ingest/redact"
	"github.com/fleetline/fleetline/ingest/track"
	"github.com/fleetline/fleetline/ingest/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// Events are put in time order within this much text, in case streams were merged carelessly.
const sortWindowBytes = 32 << 20

type watchEvent struct {
	ObservedAt string          `json:"observedAt"`
	Resource   string          `json:"resource"`
	Type       track.Action    `json:"type"`
	Object     json.RawMessage `json:"object"`

	at      time.Time
	names   record.KindNames
	version string
}

// watchStream replays recorded watch events through the shipper's own trackers.
type watchStream struct {
	options  Options
	emit     Emit
	redactor *redact.Redactor
	trackers map[string]*track.Tracker
	coverage record.Coverage
}

func readWatchStream(doc document, rest *documents, options Options, emit Emit) error {
	if options.Cluster == "" {
		return ErrNeedsCluster
	}
	s := watchStream{options: options, emit: emit, redactor: redact.New(options.HashKey, options.Cluster), trackers: map[string]*track.Tracker{}}
	var window []watchEvent
	var fault error
	for size := 0; fault == nil; {
		var event watchEvent
		if fault = event.parse(doc); fault != nil {
			break
		}
		window, size = append(window, event), size+len(doc.text)
		if size > sortWindowBytes {
			if err := s.replay(window); err != nil {
				return err
			}
			window, size = nil, 0
		}
		doc, fault = rest.next()
	}
	if err := s.replay(window); err != nil {
		return err
	}
	if errors.Is(fault, io.EOF) {
		fault = nil
		// Only a file that was read to its end vouches for the time after its last record.
		if options.At.After(s.coverage.Until) {
			s.coverage.Until = options.At.UTC().Truncate(time.Microsecond)
		}
	}
	if len(s.trackers) > 0 {
		s.coverage.Watched = slices.Sorted(maps.Keys(s.trackers))
		s.coverage.Span = record.Digest(s.coverage.Watched...)
		if err := emit(options.Cluster, record.Batch{Coverage: []record.Coverage{s.coverage}}); err != nil {
			return err
		}
	}
	return fault
}

func (e *watchEvent) parse(doc document) error {
	if json.Unmarshal(doc.text, e) != nil || e.Type == "" || len(e.Object) == 0 {
		return doc.fault(errors.New(`this is not a watch event, which has the text "type" and an "object"`))
	}
	if e.ObservedAt == "" {
		return doc.fault(errors.New(`the watch event has no "observedAt", so when it happened is unknown; record each event with its time of receipt`))
	}
	var dated bool
	if e.at, dated = record.ParseInstant(e.ObservedAt); !dated {
		return doc.fault(fmt.Errorf("observedAt is %q; write it with its zone, like 2026-03-01T09:30:00.5Z", e.ObservedAt))
	}
	if err := record.CheckTime(e.at); err != nil {
		return doc.fault(err)
	}
	e.at = e.at.Truncate(time.Microsecond)
	switch e.Type {
	case "BOOKMARK":
		return nil
	case "ERROR":
		return doc.fault(errors.New("the watch failed here, so changes may be missing; import what follows as a file of its own"))
	case track.Added, track.Modified, track.Deleted:
	default:
		return doc.fault(fmt.Errorf("the type %q is not ADDED, MODIFIED, DELETED or BOOKMARK", e.Type))
	}
	// The tree is not kept: a window of them would take many times its text.
	object, _ := tree.Decode(e.Object)
	e.version = tree.String(object, "metadata", "resourceVersion")
	e.names = record.KindNames{Group: record.GroupOf(tree.String(object, "apiVersion")), Kind: tree.String(object, "kind")}
	if version := tree.Get[any](object, "metadata", "resourceVersion"); e.names.Kind == "" ||
		tree.String(object, "metadata", "name") == "" || version != nil && version != e.version {
		return doc.fault(errors.New("the object lacks its kind or metadata.name, or one of those or its resourceVersion is not text"))
	}
	// These are the core Events again, under another name.
	if e.names.Group == "events.k8s.io" {
		e.names.Group = ""
	}
	if e.Resource != "" {
		e.names.Plural = path.Base(e.Resource)
	}
	return nil
}

func (s *watchStream) replay(events []watchEvent) error {
	slices.SortStableFunc(events, func(a, b watchEvent) int {
		return cmp.Or(a.at.Compare(b.at), cmp.Compare(len(a.version), len(b.version)), cmp.Compare(a.version, b.version))
	})
	for _, event := range events {
		if s.coverage.Source == "" {
			// The same for a cut copy of the file and the whole one, so that the whole continues the cut.
			s.coverage.Source = "file-" + record.Digest(event.at.String(), event.names.Kind, event.version)
			s.coverage.Since = event.at
		}
		if event.at.Before(s.coverage.Since) {
			s.coverage.Since = event.at
		}
		if event.at.After(s.coverage.Until) {
			s.coverage.Until = event.at
		}
		if event.Type == "BOOKMARK" {
			continue
		}
		var records record.Batch
		kind := record.GroupKind(event.names.Group, event.names.Kind)
		if s.trackers[kind] == nil {
			s.trackers[kind] = track.New(s.coverage.Source, s.coverage.Since, s.redactor)
			records.Kinds = []record.KindNames{event.names}
		}
		object, err := tree.Decode(event.Object)
		if err != nil {
			return err
		}
		observed, err := s.trackers[kind].Observe(track.Sighting{Action: event.Type, Object: object, At: event.at})
		if err != nil {
			return err
		}
		records.Append(observed)
		if err := s.emit(s.options.Cluster, records); err != nil {
			return err
		}
	}
	return nil
}
