package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/fleetline/fleetline/ingest/files/document"
	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

const bookmark = "BOOKMARK"

type watchEvent struct {
	ObservedAt string          `json:"observedAt"`
	Resource   string          `json:"resource"`
	Type       track.Action    `json:"type"`
	Object     json.RawMessage `json:"object"`

	// at is zero until the event has been dated.
	at, notBefore time.Time
	// stamped is set if at is the object's own time.
	stamped      bool
	names        record.KindNames
	uid, version string
}

// parse returns the object, which the event does not keep: a window of trees would take many times their text.
func (e *watchEvent) parse(doc document.Document) (tree.Map, error) {
	if json.Unmarshal(doc.Text, e) != nil || e.Type == "" || len(e.Object) == 0 {
		return nil, errors.New(`this is not a watch event, which has the text "type" and an "object"`)
	}
	if e.ObservedAt != "" {
		at, dated := record.ParseInstant(e.ObservedAt)
		if !dated {
			return nil, fmt.Errorf("observedAt is %q; write it with its zone, like 2026-03-01T09:30:00.5Z", e.ObservedAt)
		}
		if err := record.CheckTime(at); err != nil {
			return nil, err
		}
		e.at = at.Truncate(time.Microsecond)
	}
	switch e.Type {
	case bookmark:
		return nil, nil
	case "ERROR":
		return nil, errors.New("the watch failed here, so changes may be missing; import what follows as a file of its own")
	case track.Added, track.Modified, track.Deleted:
	default:
		return nil, fmt.Errorf("the type %q is not ADDED, MODIFIED, DELETED or BOOKMARK", e.Type)
	}
	object, _ := tree.Decode(e.Object)
	if tree.String(object, "kind") != "" {
		if err := spellKind(object); err != nil {
			return nil, err
		}
	}
	ref := track.RefOf(object)
	e.uid, e.version, e.names = ref.UID, tree.String(object, "metadata",
		"resourceVersion"), record.KindNames{Group: ref.Group, Kind: ref.Kind}
	if version := tree.Get[any](object, "metadata", "resourceVersion"); ref.Kind == "" || ref.Name == "" ||
		version != nil && version != e.version {
		return nil, errors.New("the object lacks its kind or metadata.name, or one of those or its resourceVersion is not text")
	}
	// These are the core Events again, under another name.
	if e.names.Group == "events.k8s.io" {
		e.names.Group = ""
	}
	if e.Resource != "" {
		e.names.Plural = path.Base(e.Resource)
	}
	return object, nil
}
