package files

import (
	"encoding/json"
	"fmt"
	"regexp"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/fleetline/fleetline/ingest/object/diff"
	"github.com/fleetline/fleetline/ingest/object/redact"
	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// An export has an object's changes together, and a patch's base within a thousand changes of it, on either side.
const basesHeld = 2048

// A path can name a list's item by a value that is now hashed. It ends there, unless the versions can be compared again.
var itemByValue = regexp.MustCompile(`(?s)\[(?:id|key)=.*`)

// exportRedactor applies today's rules to one cluster's records in an export. A patch cannot be redacted alone, so it
// rebuilds each version, redacts that, and compares it with its base again.
type exportRedactor struct {
	*redact.Redactor
	uid string
	// bodies has versions of the object with that UID as they were stored, and waiting its changes whose base is yet to come.
	bodies  *simplelru.LRU[string, []byte]
	waiting map[string][]record.Change
}

func newExportRedactor(redactor *redact.Redactor) *exportRedactor {
	bodies, _ := simplelru.NewLRU[string, []byte](basesHeld, nil) // It refuses only a size below 1.
	return &exportRedactor{Redactor: redactor, bodies: bodies, waiting: map[string][]record.Change{}}
}

// batch may hold changes back for a later batch, or for rest.
func (r *exportRedactor) batch(records record.Batch) (_ record.Batch, err error) {
	for i := range records.Events {
		records.Events[i].Message = r.Text(records.Events[i].Message)
	}
	for i := range records.Requests {
		records.Requests[i].Message = r.Text(records.Requests[i].Message)
	}
	var done []record.Change
	for _, change := range records.Changes {
		if change.UID != r.uid {
			done, r.uid = append(done, r.rest()...), change.UID
		}
		if done, err = r.change(done, change); err != nil {
			return record.Batch{}, fmt.Errorf("version %s of %s cannot be redacted: %w", change.ResourceVersion, change.Ref, err)
		}
	}
	records.Changes = done
	return records, nil
}

// rest ends an object. A patch whose base never came could not be read anyway, so its change goes without content.
func (r *exportRedactor) rest() (changes []record.Change) {
	for _, waiting := range r.waiting {
		for _, change := range waiting {
			change.Patch = nil
			changes = append(changes, change)
		}
	}
	clear(r.waiting)
	r.bodies.Purge()
	return changes
}

// change appends a change, and those that were waiting for it.
func (r *exportRedactor) change(done []record.Change, c record.Change) (_ []record.Change, err error) {
	for i, path := range c.Paths {
		c.Paths[i] = itemByValue.ReplaceAllLiteralString(path, "")
	}
	base, hasBase := r.bodies.Get(c.Previous)
	body := []byte(c.Keyframe)
	switch {
	case body != nil:
	case c.Patch == nil:
		return append(done, c), nil
	case !hasBase:
		r.waiting[c.Previous] = append(r.waiting[c.Previous], c)
		return done, nil
	default:
		if body, err = applyPatch(c.Patch, base); err != nil {
			return nil, err
		}
	}
	if err := r.rewrite(&c, base, body); err != nil {
		return nil, err
	}
	if done = append(done, c); c.Deleted() {
		return done, nil
	}
	r.bodies.Add(c.ResourceVersion, body)
	followers := r.waiting[c.ResourceVersion]
	delete(r.waiting, c.ResourceVersion)
	for _, follower := range followers {
		if done, err = r.change(done, follower); err != nil {
			return nil, err
		}
	}
	return done, nil
}

func applyPatch(patch json.RawMessage, base []byte) ([]byte, error) {
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	return operations.Apply(base)
}

// rewrite replaces all that a change has from its content. Without a base it goes whole.
func (r *exportRedactor) rewrite(c *record.Change, base, body []byte) error {
	after, err := tree.Decode(body)
	if err != nil {
		return err
	}
	r.Object(after)
	c.ContentHash = diff.ContentHash(after)
	for key, value := range c.Labels {
		c.Labels[key] = r.Text(value)
	}
	patched := c.Patch != nil
	if c.Patch = nil; base != nil && c.Class != "" {
		before, _ := tree.Decode(base) // It was decoded when it was the body.
		r.Object(before)
		c.Paths = diff.Compare(before, after).Paths
		if patched {
			c.Patch, err = track.Patch(before, after)
		}
	}
	if err == nil && (c.Keyframe != nil || c.Patch == nil) {
		c.Keyframe, err = tree.Encode(after)
	}
	return err
}
