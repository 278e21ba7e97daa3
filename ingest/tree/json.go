package tree

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// Decode parses one object. It builds the tree itself, since a decoder that keeps numbers exact goes by reflection, at a third of the speed.
func Decode(text []byte) (Map, error) {
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return decodeObject(decoder)
}

func decodeObject(decoder *jsontext.Decoder) (Map, error) {
	node, err := decodeNode(decoder)
	object, isObject := node.(Map)
	if err != nil {
		return nil, err
	} else if !isObject && node != nil {
		return nil, errors.New("the JSON is not an object")
	}
	return object, nil
}

// Reader takes objects from a stream, each as soon as its last byte has come.
type Reader struct{ decoder *jsontext.Decoder }

// NewReader is as lenient as Decode.
func NewReader(stream io.Reader) Reader {
	return Reader{jsontext.NewDecoder(stream, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
}

// Next returns io.EOF only between objects.
func (r Reader) Next() (Map, error) { return decodeObject(r.decoder) }

func decodeNode(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	switch token.Kind() {
	case '"':
		return token.String(), err
	case '0':
		return json.Number(token.String()), err
	case 't', 'f':
		return token.Bool(), err
	case '{':
		object := Map{}
		for {
			if token, err = decoder.ReadToken(); err != nil || token.Kind() == '}' {
				return object, err
			}
			key := token.String()
			if object[key], err = decodeNode(decoder); err != nil {
				return nil, err
			}
		}
	case '[':
		items := []any{}
		for decoder.PeekKind() != ']' {
			item, err := decodeNode(decoder)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err = decoder.ReadToken()
		return items, err
	}
	return nil, err
}

// Encode gives the same bytes as encoding/json, which also goes by reflection.
func Encode(object Map) ([]byte, error) { return appendNode(make([]byte, 0, 2048), object) }

func appendNode(text []byte, node any) (_ []byte, err error) {
	switch value := node.(type) {
	case string:
		if !needsEscapes(value) {
			return append(append(append(text, '"'), value...), '"'), nil
		}
	case bool:
		return strconv.AppendBool(text, value), nil
	case Map:
		if len(value) == 0 && value != nil {
			return append(text, "{}"...), nil
		} else if value == nil {
			break
		}
		var room [16]string
		keys, before := slices.AppendSeq(room[:0], maps.Keys(value)), byte('{')
		slices.Sort(keys)
		for i := 0; i < len(keys) && err == nil; i, before = i+1, ',' {
			text, _ = appendNode(append(text, before), keys[i]) // Any string can be encoded.
			text, err = appendNode(append(text, ':'), value[keys[i]])
		}
		return append(text, '}'), err
	case []any:
		if len(value) == 0 {
			break
		}
		for i, before := 0, byte('['); i < len(value) && err == nil; i, before = i+1, ',' {
			text, err = appendNode(append(text, before), value[i])
		}
		return append(text, ']'), err
	}
	encoded, err := json.Marshal(node)
	return append(text, encoded...), err
}

func needsEscapes(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			return true
		}
	}
	return false
}
