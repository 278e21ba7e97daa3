package tree

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Encode gives the same bytes as encoding/json, without its reflection.
func Encode(object Map) ([]byte, error) { return appendNode(make([]byte, 0, 4096), object) }

func appendNode(text []byte, node any) (_ []byte, err error) {
	switch value := node.(type) {
	case string:
		return appendString(text, value), nil
	case bool:
		return strconv.AppendBool(text, value), nil
	case json.Number:
		if value != "" && strings.Trim(string(value), "0123456789") == "" && (value[0] != '0' || len(value) == 1) {
			return append(text, value...), nil
		}
	case Map:
		if value != nil {
			return appendMap(text, value)
		}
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

func appendMap(text []byte, object Map) (_ []byte, err error) {
	if len(object) == 0 {
		return append(text, "{}"...), nil
	}
	keys := make([]string, 0, 16)
	for key := range object {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	for i, before := 0, byte('{'); i < len(keys) && err == nil; i, before = i+1, ',' {
		text, err = appendNode(append(appendString(append(text, before), keys[i]), ':'), object[keys[i]])
	}
	return append(text, '}'), err
}

// How a byte is written within a string: the encoders agree on a quoted one, and only encoding/json knows the special ones.
const (
	quoted = 1 << iota
	special
)

var treatment = func() (of [256]uint8) {
	for c := range of {
		if c == '"' || c == '\\' || c == '\n' {
			of[c] = quoted
		} else if c < ' ' || c > '~' || c == '<' || c == '>' || c == '&' {
			of[c] = special
		}
	}
	return of
}()

func appendString(text []byte, value string) []byte {
	var needs uint8
	for i := range len(value) {
		needs |= treatment[value[i]]
	}
	switch needs {
	case 0:
		return append(append(append(text, '"'), value...), '"')
	case quoted:
		text, _ = jsontext.AppendQuote(text, value) // It is ASCII.
		return text
	}
	encoded, _ := json.Marshal(value) // Any string can be encoded.
	return append(text, encoded...)
}
