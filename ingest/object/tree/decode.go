package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient accepts the JSON that an API server does.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// builder makes trees itself, since a decoder that keeps numbers exact goes by reflection, at a third of the speed.
type builder struct {
	*jsontext.Decoder
	// Most strings of an object stood in the one before, and each would cost two allocations.
	recent [1024]any
	// pending holds the members of the maps that are open, so that each is made at its size.
	pending  []member
	unquoted []byte
}

type member struct {
	key   string
	value any
}

var builders = sync.Pool{New: func() any { return &builder{Decoder: new(jsontext.Decoder)} }}

// Decode parses one object.
func Decode(text []byte) (Map, error) { return asObject(decode(text)) }

func decode(text []byte) (any, error) {
	b := builders.Get().(*builder)
	defer builders.Put(b)
	b.Reset(bytes.NewBuffer(text), Lenient...)
	return b.node()
}

func asObject(node any, err error) (Map, error) {
	object, isObject := node.(Map)
	if err != nil {
		return nil, err
	} else if !isObject && node != nil {
		return nil, errors.New("the JSON is not an object")
	}
	return object, nil
}

// Reader takes objects from a stream, each as soon as its last byte has come.
type Reader struct{ *jsontext.Decoder }

// NewReader is as lenient as Decode.
func NewReader(stream io.Reader) Reader { return Reader{jsontext.NewDecoder(stream, Lenient...)} }

// Next returns io.EOF only between objects.
func (r Reader) Next() (Map, error) {
	// A builder is borrowed only once there is work, since most watches are idle.
	if r.PeekKind() == 0 {
		_, err := r.ReadToken()
		return nil, err
	}
	b := builders.Get().(*builder)
	own := b.Decoder
	defer func() {
		b.Decoder = own
		builders.Put(b)
	}()
	b.Decoder = r.Decoder
	return asObject(b.node())
}

func (b *builder) node() (any, error) {
	if b.PeekKind() == '"' {
		return b.text()
	}
	token, err := b.ReadToken()
	switch token.Kind() {
	case '0':
		return json.Number(token.String()), err
	case 't', 'f':
		return token.Bool(), err
	case '{':
		return b.members()
	case '[':
		items := []any{}
		for b.PeekKind() != ']' {
			item, err := b.node()
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err = b.ReadToken()
		return items, err
	}
	return nil, err
}

func (b *builder) members() (any, error) {
	first := len(b.pending)
	defer func() {
		clear(b.pending[first:])
		b.pending = b.pending[:first]
	}()
	for b.PeekKind() != '}' {
		key, err := b.text()
		if err != nil {
			return nil, err
		}
		value, err := b.node()
		if err != nil {
			return nil, err
		}
		b.pending = append(b.pending, member{key.(string), value})
	}
	object := make(Map, len(b.pending)-first)
	for _, m := range b.pending[first:] {
		object[m.key] = m.value
	}
	_, err := b.ReadToken()
	return object, err
}

func (b *builder) text() (any, error) {
	const longestKept = 128
	raw, err := b.ReadValue()
	if err != nil {
		return nil, err
	}
	// The only failure is invalid UTF-8, which is replaced.
	if len(raw) > longestKept {
		text, _ := jsontext.AppendUnquote(nil, raw)
		return string(text), nil
	}
	b.unquoted, _ = jsontext.AppendUnquote(b.unquoted[:0], raw)
	kept := &b.recent[xxhash.Sum64(b.unquoted)%uint64(len(b.recent))]
	if text, isSet := (*kept).(string); !isSet || text != string(b.unquoted) {
		*kept = string(b.unquoted)
	}
	return *kept, nil
}
