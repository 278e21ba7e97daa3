package track

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/s2"
)

// StateStore holds the objects' states for a tracker, which then has only a few bytes of each in memory.
type StateStore interface {
	// Keep is given what Restore needs whenever that changes, and nil once the object is gone.
	Keep(uid string, state []byte)
	// Kept returns what Keep was last given.
	Kept(uid string) []byte
}

// held is all that stays in memory for an object.
type held struct {
	resourceVersion string
	// compressed is the content, unless a StateStore has it. Its size is 0 for an Event.
	compressed   []byte
	keyframeWeek int64
	size         uint32
	patches      uint8
	listing      uint8
}

// A state is the week, the number of patches, the version, a zero byte and the content.
const versionOffset = 9

func (h held) state() []byte {
	week := binary.BigEndian.AppendUint64(nil, uint64(h.keyframeWeek))
	return bytes.Join([][]byte{week, {h.patches}, []byte(h.resourceVersion), {0}, h.compressed}, nil)
}

func parseState(state []byte) (held, error) {
	version, content, whole := bytes.Cut(state[min(versionOffset, len(state)):], []byte{0})
	if !whole {
		return held{}, errors.New("an object's saved state is missing or cut short")
	}
	return held{
		resourceVersion: string(version), keyframeWeek: int64(binary.BigEndian.Uint64(state)), patches: state[versionOffset-1],
		compressed: content, size: uint32(len(content)),
	}, nil
}

func (t *Tracker) hold(uid string, h held) {
	if h.size = uint32(len(h.compressed)); t.States != nil {
		t.States.Keep(uid, h.state())
		h.compressed = nil
	} else {
		// Compressing leaves room to spare.
		h.compressed = bytes.Clone(h.compressed)
	}
	t.objects[uid] = h
}

// recall returns what is held of an object, with its content.
func (t *Tracker) recall(uid string) (held, error) {
	h := t.objects[uid]
	if t.States == nil {
		return h, nil
	}
	kept, err := parseState(t.States.Kept(uid))
	if err == nil && kept.resourceVersion != h.resourceVersion {
		err = errors.New("an object's saved state is of another version")
	}
	h.compressed = kept.compressed
	return h, err
}

// body is the held version's JSON.
func (t *Tracker) body(uid string) ([]byte, error) {
	h, err := t.recall(uid)
	if err != nil {
		return nil, err
	}
	return s2.Decode(nil, h.compressed)
}

// Restore holds an object whose state the StateStore has.
func (t *Tracker) Restore(uid string, state []byte) error {
	h, err := parseState(state)
	if h.compressed = nil; err == nil {
		t.objects[uid] = h
	}
	return err
}

// Withhold is for when the held version went out without its content. The next then goes whole.
func (t *Tracker) Withhold(uid string) {
	// Without its state, the next goes whole anyway.
	if h, err := t.recall(uid); err == nil {
		h.patches = MaxPatches
		t.hold(uid, h)
	}
}

// Keyframe returns the held version whole, and lets patches build on it again.
func (t *Tracker) Keyframe(uid string) ([]byte, error) {
	h, err := t.recall(uid)
	if err != nil {
		return nil, err
	}
	body, err := s2.Decode(nil, h.compressed)
	if err == nil {
		h.patches = 0
		t.hold(uid, h)
	}
	return body, err
}
