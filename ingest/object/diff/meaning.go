package diff

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/fleetline/fleetline/ingest/object/tree"
)

var (
	// RFC 3339, and Go's default layout with its monotonic reading.
	timestamp = regexp.MustCompile(
		`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z| ?[+-]\d\d:?\d\d)?(?: m=[+-][\d.]+| [A-Z]{3,4} m=[+-][\d.]+)?`)
	// Unix time from 2001 to 2033, in seconds down to nanoseconds.
	unixTime  = regexp.MustCompile(`^1\d{9}(?:\d{3}){0,3}(?:\.\d+)?$`)
	timeField = regexp.MustCompile(`(?i:time|timestamp|heartbeat|updated|seen)$|At$|[-_]at$`)
)

// Timestamps returns the start and the end of each time within a text.
func Timestamps(text string) [][]int {
	if strings.Count(text, ":") < 2 {
		return nil
	}
	return timestamp.FindAllStringIndex(text, -1)
}

// withoutTime gives a value as text with its timestamps masked, and reports whether it had any.
func withoutTime(field string, value any) (string, bool) {
	var text string
	switch typed := value.(type) {
	case string:
		text = typed
	case json.Number:
		text = typed.String()
	default:
		return fmt.Sprint(value), false
	}
	const mask = "\x00time"
	if strings.Count(text, ":") >= 2 && timestamp.MatchString(text) {
		return timestamp.ReplaceAllLiteralString(text, mask), true
	}
	if strings.HasPrefix(text, "1") && unixTime.MatchString(text) && timeField.MatchString(field) {
		return mask, true
	}
	return text, false
}

func sameButForTime(field string, before, after any) bool {
	oldText, hadTime := withoutTime(field, before)
	newText, hasTime := withoutTime(field, after)
	return hadTime && hasTime && oldText == newText
}

func itemHashes(items []any) []uint64 {
	hashes := make([]uint64, len(items))
	for i, item := range items {
		hashes[i] = hash("", item)
	}
	return hashes
}

// ContentHash is equal for versions that differ only in timestamps, list order and bookkeeping.
func ContentHash(object tree.Map) uint64 { return hash("", withoutBookkeeping(object)) }

// hash adds up a node's children, so their order does not count.
func hash(field string, node any) uint64 {
	const oddMultiplier = 0x9e3779b97f4a7c15
	sum := xxhash.Sum64String(field)
	switch value := node.(type) {
	case tree.Map:
		for key, child := range value {
			sum += hash(key, child)
		}
	case []any:
		for _, child := range value {
			sum += hash("", child)
		}
	default:
		text, _ := withoutTime(field, value)
		sum += xxhash.Sum64String(text) * oddMultiplier
	}
	sum = (sum ^ sum>>32) * oddMultiplier
	return sum ^ sum>>29
}
