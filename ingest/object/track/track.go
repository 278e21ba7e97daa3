// Package track turns successive sightings of objects into records. The
// shipper and the file readers share it, so both give the same records.
package track

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/wI2L/jsondiff"

	"github.com/fleetline/fleetline/ingest/object/diff"
	"github.com/fleetline/fleetline/ingest/object/redact"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// MaxPatches is how many patches may follow a keyframe.
const MaxPatches = 100

// afterBaseline stands for the number of patches when the held version is a baseline. The store may have that version
// from another source, redacted by other rules, so nothing may have to be rebuilt from it.
const afterBaseline = MaxPatches + 1

// How far a receipt may trail the object's own time, which is truncated, before the latter is believed instead.
const (
	lateUpdate   = 10 * time.Second
	lateCreation = 3 * time.Second
)

// Action is how an object came into view.
type Action string

// The types of watch events, and Listed for an item of a list.
const (
	Added    Action = "ADDED"
	Modified Action = "MODIFIED"
	Deleted  Action = "DELETED"
	Listed   Action = "LISTED"
)

// Sighting is an object as the API server gave it. The tracker redacts Object in place.
type Sighting struct {
	Action Action
	Object tree.Map
	At     time.Time
	// NotBefore is set when the sighting may be late: it is the last instant at which nothing had been missed.
	NotBefore time.Time
	// Folded is set when versions before this one may have been left out.
	Folded bool
}

// Tracker follows the objects of one kind. It is not safe for concurrent use.
type Tracker struct {
	// States may be set before the first sighting.
	States StateStore

	source   string
	started  time.Time
	redactor *redact.Redactor
	objects  map[string]held
	listing  uint8
}

// New returns a tracker for a source that began at started. Objects older than that are baselines.
func New(source string, started time.Time, redactor *redact.Redactor) *Tracker {
	return &Tracker{source: source, started: started, redactor: redactor, objects: map[string]held{}}
}

// Observe returns the record for a sighting, or an empty batch if that version is known already.
func (t *Tracker) Observe(s Sighting) (record.Batch, error) {
	if tree.String(s.Object, "kind") == "" || tree.String(s.Object, "metadata", "name") == "" {
		return record.Batch{}, errors.New("the object has no kind or no metadata.name")
	}
	s.At, s.NotBefore = s.At.UTC().Truncate(time.Microsecond), s.NotBefore.UTC().Truncate(time.Microsecond)
	ref := RefOf(s.Object)
	previous, known := t.objects[ref.UID]
	version := tree.String(s.Object, "metadata", "resourceVersion")
	if s.Action != Deleted && t.seenAgain(ref.UID, version) {
		return record.Batch{}, nil
	}

	t.redactor.Object(s.Object)
	body, err := tree.Encode(s.Object)
	if err != nil {
		return record.Batch{}, err
	}
	if version == "" {
		version = "h" + record.Digest(string(body))
		if s.Action != Deleted && t.seenAgain(ref.UID, version) {
			return record.Batch{}, nil
		}
	}
	next := held{resourceVersion: version, listing: t.listing}

	var batch record.Batch
	if ref.IsEvent() {
		// An Event's deletion is its expiry, which says nothing.
		if s.Action != Deleted || !known {
			batch.Events = []record.Event{eventOf(ref, version, s)}
		}
	} else {
		change := describe(ref, version, t.source, s.Object)
		change.Keyframe = body
		t.date(&change, s, known)
		if order, _ := record.CompareResourceVersions(version, previous.resourceVersion); known && order >= 0 {
			if err := t.compare(&change, s); err != nil {
				return record.Batch{}, fmt.Errorf("comparing %s: %w", ref, err)
			}
		} else if known && s.Action != Listed && s.Action != Deleted {
			// An old version, repeated, must not become the base of the next patch.
			return record.Batch{Changes: []record.Change{change}}, nil
		}
		next.keyframeWeek = record.Week(change.Time).Unix()
		switch small := change.Patch != nil && len(change.Patch) < len(body); {
		case change.Op == record.OpBaseline:
			next.patches = afterBaseline
		case small && previous.patches == afterBaseline:
			// It goes both ways: the keyframe to rebuild it, and the patch to say what changed.
		case small && previous.keyframeWeek == next.keyframeWeek && previous.patches < MaxPatches:
			change.Keyframe, next.patches = nil, previous.patches+1
		default:
			change.Patch = nil
		}
		next.compressed = s2.EncodeSnappyBetter(nil, body)
		batch.Changes = []record.Change{change}
	}

	if s.Action == Deleted {
		t.Forget(ref.UID)
	} else {
		t.hold(ref.UID, next)
	}
	return batch, nil
}

// Skip counts an object as listed, and keeps the version of it that is held.
func (t *Tracker) Skip(uid string) { t.seenAgain(uid, t.HeldVersion(uid)) }

// seenAgain reports whether this is the held version, and if so counts it as listed.
func (t *Tracker) seenAgain(uid, version string) bool {
	object, known := t.objects[uid]
	if !known || object.resourceVersion != version {
		return false
	}
	object.listing = t.listing
	t.objects[uid] = object
	return true
}

// date sets a change's operation and time.
func (t *Tracker) date(c *record.Change, s Sighting, known bool) {
	c.Time, c.Precision = s.At, record.Exact
	if !s.NotBefore.IsZero() || s.Action == Listed {
		c.Precision, c.Earliest = record.Interval, s.NotBefore
	}
	fresh := c.Precision == record.Exact && (c.Created.IsZero() || s.At.Sub(c.Created) < lateCreation) && !c.Deleting()
	// A resumed watch adds only what is new, whatever its truncated creation time suggests.
	missed := s.Action == Added && !s.NotBefore.IsZero() && !c.Created.IsZero()
	switch {
	case s.Action == Deleted:
		c.Op = record.OpDelete
	case known || s.Action == Modified:
		c.Op = record.OpUpdate
	case fresh:
		c.Op, c.Actor = record.OpCreate, diff.Creator(s.Object)
	case c.Created.Before(t.started) && !missed:
		c.Op, c.Precision, c.Earliest = record.OpBaseline, record.Interval, c.Created
	case s.Action == Added && !c.Deleting():
		c.Op, c.Actor = record.OpCreate, diff.Creator(s.Object)
		c.Time, c.Precision, c.Earliest = c.Created, record.Second, time.Time{}
	default:
		// A listed object may have changed since it was created.
		c.Op, c.Actor = record.OpCreate, diff.Creator(s.Object)
		c.Precision, c.Earliest = record.Interval, c.Created
	}
	// Clocks that disagree must not turn an interval round.
	c.Earliest = record.Earlier(c.Earliest, c.Time)
}

// compare adds what changed since the held version.
func (t *Tracker) compare(c *record.Change, s Sighting) error {
	text, err := t.body(c.UID)
	if err != nil {
		return nil //nolint:nilerr // A version whose base is lost goes out whole.
	}
	before, err := tree.DecodeBeside(text, s.Object, c.Keyframe)
	if err != nil {
		return err
	}
	// Another API version spells the same object differently.
	if before["apiVersion"] != s.Object["apiVersion"] {
		return nil
	}
	if c.Patch, err = Patch(before, s.Object); err != nil {
		return err
	}
	result := diff.Compare(before, s.Object)
	c.Previous, c.Paths, c.Class = t.HeldVersion(c.UID), result.Paths, result.Class

	had := FinalizersOf(before)
	c.FinalizersAdded, c.FinalizersRemoved = record.DiffFinalizers(had, c.Finalizers)
	if c.Deleted() {
		// The last finalizer's removal shows only as a DELETED that still lists it.
		c.FinalizersRemoved = had
		return nil
	}
	// A list may fold several writers' work into one version.
	if s.Action == Listed || s.Folded {
		return nil
	}
	var written time.Time
	c.Actor, written = result.Writer(before, s.Object)
	if !written.IsZero() && !c.Milestone() && (c.Precision == record.Interval || s.At.Sub(written) > lateUpdate) {
		c.Time, c.Precision, c.Earliest = written, record.Second, time.Time{}
	}
	return nil
}

// Patch returns the RFC 6902 patch between two versions, or nil if the later one must go whole.
func Patch(before, after tree.Map) (json.RawMessage, error) {
	patch, err := jsondiff.CompareWithoutMarshal(tree.Differences(before, after))
	if err != nil || slices.ContainsFunc(patch, passesEmptyKey) {
		return nil, err
	}
	return json.Marshal(append(jsondiff.Patch{}, patch...))
}

// Patch libraries take an empty key for its parent, so such a version goes out whole.
func passesEmptyKey(operation jsondiff.Operation) bool {
	return strings.Contains(operation.Path+"/", "//")
}

// BeginList starts a complete list. Every object in it must be passed to Observe.
func (t *Tracker) BeginList() {
	t.listing++
	// After 256 lists that failed halfway, an old mark would look new.
	if t.listing == 0 {
		for uid, object := range t.objects {
			object.listing = 0
			t.objects[uid] = object
		}
		t.listing++
	}
}

// EndList reports each object that the list lacked as deleted at some time between notBefore and at.
func (t *Tracker) EndList(notBefore, at time.Time, emit func(record.Batch) error) error {
	for uid, missing := range t.objects {
		if missing.listing == t.listing {
			continue
		}
		records, err := t.remove(uid, notBefore, at)
		if err == nil && len(records.Changes) > 0 {
			records.Changes[0].Precision = record.Interval
			err = emit(records)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Remove reports the held version of an object as deleted at an instant.
func (t *Tracker) Remove(uid string, at time.Time) (record.Batch, error) {
	return t.remove(uid, time.Time{}, at)
}

func (t *Tracker) remove(uid string, notBefore, at time.Time) (record.Batch, error) {
	defer t.Forget(uid)
	last := t.objects[uid]
	if last.size == 0 {
		return record.Batch{}, nil
	}
	body, err := t.body(uid)
	if err != nil {
		return record.Batch{}, err
	}
	object, err := tree.Decode(body)
	if err != nil {
		return record.Batch{}, err
	}
	change := describe(RefOf(object), last.resourceVersion, t.source, object)
	t.date(&change, Sighting{Action: Deleted, At: at.UTC().Truncate(time.Microsecond), NotBefore: notBefore.UTC().
		Truncate(time.Microsecond)}, true)
	change.Keyframe = body
	return record.Batch{Changes: []record.Change{change}}, nil
}

// Forget makes an object's next sighting a first one.
func (t *Tracker) Forget(uid string) {
	if delete(t.objects, uid); t.States != nil {
		t.States.Keep(uid, nil)
	}
}

// HeldVersion is the resourceVersion of an object's latest sighting, or "".
func (t *Tracker) HeldVersion(uid string) string { return t.objects[uid].resourceVersion }

// HeldBytes is the size of an object's content, compressed.
func (t *Tracker) HeldBytes(uid string) int { return int(t.objects[uid].size) }
