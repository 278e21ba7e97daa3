package track

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/s2"

	"github.com/fleetline/fleetline/ingest/tree"
)

// held is all that stays in memory for an object.
type held struct {
	resourceVersion string
	compressed      []byte
	keyframeWeek    int64
	patches         uint8
	listing         uint8
}

func (h held) object() (tree.Map, error) {
	body, err := s2.Decode(nil, h.compressed)
	if err != nil {
		return nil, err
	}
	return tree.Decode(body)
}

// A saved state is the week, the number of patches, the version, a zero byte and the content.
const versionOffset = 9

func (t *Tracker) hold(uid string, h held) {
	if t.objects[uid] = h; t.OnChange != nil {
		week := binary.BigEndian.AppendUint64(nil, uint64(h.keyframeWeek))
		t.OnChange(uid, bytes.Join([][]byte{week, {h.patches}, []byte(h.resourceVersion), {0}, h.compressed}, nil))
	}
}

// Restore holds an object as OnChange gave it.
func (t *Tracker) Restore(uid string, state []byte) error {
	version, content, whole := bytes.Cut(state[min(versionOffset, len(state)):], []byte{0})
	if !whole {
		return errors.New("an object's saved state is cut short")
	}
	h := held{resourceVersion: string(version), keyframeWeek: int64(binary.BigEndian.Uint64(state)), patches: state[versionOffset-1]}
	if len(content) > 0 {
		h.compressed = content
	}
	t.objects[uid] = h
	return nil
}

// Withhold is for when the held version went out without its content. The next then goes whole.
func (t *Tracker) Withhold(uid string) {
	h := t.objects[uid]
	h.patches = MaxPatches
	t.hold(uid, h)
}

// Keyframe returns the held version whole, and lets patches build on it again.
func (t *Tracker) Keyframe(uid string) ([]byte, error) {
	h := t.objects[uid]
	body, err := s2.Decode(nil, h.compressed)
	if err == nil {
		h.patches = 0
		t.hold(uid, h)
	}
	return body, err
}
