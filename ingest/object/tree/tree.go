// Package tree reads Kubernetes objects of any kind as decoded JSON.
package tree

import (
	"encoding/json"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

// Map is a JSON object. Its numbers are json.Number, so that none is rounded.
type Map = map[string]any

// Get follows a path of keys, and returns the zero T if no T is there.
func Get[T any](node any, path ...string) T {
	for _, key := range path {
		object, _ := node.(Map)
		node = object[key]
	}
	value, _ := node.(T)
	return value
}

// String returns the text at a path.
func String(node any, path ...string) string { return Get[string](node, path...) }

// Int returns the integer at a path.
func Int(node any, path ...string) int64 {
	number, _ := Get[json.Number](node, path...).Int64()
	return number
}

// IsScalar reports whether a node is a text or a number.
func IsScalar(node any) bool {
	switch node.(type) {
	case string, json.Number:
		return true
	}
	return false
}

// Strings returns the texts in the list at a path.
func Strings(node any, path ...string) []string {
	var texts []string
	for _, item := range Get[[]any](node, path...) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Time returns the time at a path, or zero if there is none that a record could carry.
func Time(node any, path ...string) time.Time {
	text := String(node, path...)
	if text == "" {
		return time.Time{}
	}
	t, ok := record.ParseInstant(text)
	if !ok || record.CheckTime(t) != nil {
		return time.Time{}
	}
	return t.UTC().Truncate(time.Microsecond)
}
