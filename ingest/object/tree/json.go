package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	fastjson "github.com/segmentio/encoding/json"
)

// Lenient accepts the JSON that an API server does.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Encode gives the same bytes as encoding/json, which would cost the shipper a sixth of its speed (BenchmarkCodec).
func Encode(node any) ([]byte, error) { return fastjson.Marshal(node) }

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// Decode parses one object.
func Decode(text []byte) (Map, error) { return asObject(decode(text)) }

func decode(text []byte) (any, error) {
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(text), Lenient...)
	return Reader{decoder}.node()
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
func (r Reader) Next() (Map, error) { return asObject(r.node()) }

// node makes a tree of the tokens, since encoding/json would cost the shipper a seventh of its speed (BenchmarkCodec).
func (r Reader) node() (any, error) {
	token, err := r.ReadToken()
	switch token.Kind() {
	case '"':
		return token.String(), err
	case '0':
		return json.Number(token.String()), err
	case 't', 'f':
		return token.Bool(), err
	case '{':
		object := Map{}
		for r.PeekKind() != '}' {
			if token, err = r.ReadToken(); err != nil {
				return nil, err
			}
			key := token.String()
			if object[key], err = r.node(); err != nil {
				return nil, err
			}
		}
		_, err = r.ReadToken()
		return object, err
	case '[':
		items := []any{}
		for r.PeekKind() != ']' {
			item, err := r.node()
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err = r.ReadToken()
		return items, err
	}
	return nil, err
}
