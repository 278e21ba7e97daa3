package track

import (
	"regexp"
	"time"

	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// pastField matches the fields of a status that date what has happened, and not what is due.
var pastField = regexp.MustCompile(
	`^last[A-Z]|^(?:start|completion|update|heartbeat)Time(?:stamp)?$|^(?:started|finished|reconciled|updated|observed|deployed)At$`)

// OwnTime is the newest time that a version gives of its own past, or zero. It was written then or later.
func OwnTime(object tree.Map) (newest time.Time) {
	note := func(t time.Time) { newest = record.Later(newest, t) }
	metadata := object["metadata"]
	note(tree.Time(metadata, "creationTimestamp"))
	if due := tree.Time(metadata, "deletionTimestamp"); !due.IsZero() {
		const longestGrace = 10 * 365 * 24 * 3600
		note(due.Add(-time.Duration(min(max(0, tree.Int(metadata, "deletionGracePeriodSeconds")), longestGrace)) * time.Second))
	}
	for _, entry := range tree.Get[[]any](metadata, "managedFields") {
		note(tree.Time(entry, "time"))
	}
	note(tree.Time(object, "spec", "renewTime"))
	if ref := RefOf(object); ref.IsEvent() {
		note(eventOf(ref, "", Sighting{Object: object}).Last)
	}
	var walk func(node any)
	walk = func(node any) {
		switch value := node.(type) {
		case tree.Map:
			for key, child := range value {
				if text, isText := child.(string); !isText {
					walk(child)
				} else if len(text) >= len("2006-01-02T15:04:05Z") && text[10] == 'T' && pastField.MatchString(key) {
					note(tree.Time(text))
				}
			}
		case []any:
			for _, child := range value {
				walk(child)
			}
		}
	}
	walk(object["status"])
	return newest
}
