// Package redacted finds the values of a stored object that are not the real ones.
package redacted

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/schema/record"
)

// Paths names, in the object's order, each text that was replaced in whole or in part. It is never nil.
func Paths(object json.RawMessage) []string {
	return appendPaths([]string{}, "", gjson.ParseBytes(object))
}

func appendPaths(paths []string, path string, value gjson.Result) []string {
	if value.Type == gjson.String && record.Redacted.MatchString(value.Str) {
		return append(paths, path)
	}
	if !value.IsObject() && !value.IsArray() {
		return paths
	}
	for key, child := range value.ForEach {
		step := "[" + key.String() + "]"
		if value.IsObject() {
			step = field(key.Str)
		}
		paths = appendPaths(paths, strings.TrimPrefix(path+step, "."), child)
	}
	return paths
}

// field spells a key as the paths of a change do, and also quotes one that could break a line.
func field(key string) string {
	if quoted := strconv.Quote(key); quoted != `"`+key+`"` {
		return "[" + quoted + "]"
	}
	return record.FieldStep(key)
}
