package diff

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// step is a map's field, or else a list's item.
type step struct {
	field  string
	isItem bool
	item   any
	// selector shows the item in a path. An item with no key or place has none.
	selector string
}

type path []step

func keyStep(key string, item any) step {
	return step{isItem: true, item: item, selector: fmt.Sprintf("[%s=%v]", key, tree.Get[any](item, key))}
}

func indexStep(index int, item any) step {
	return step{isItem: true, item: item, selector: fmt.Sprintf("[%d]", index)}
}

// String gives, say, status.conditions[type=Ready].reason or metadata.labels["app.kubernetes.io/name"].
func (p path) String() string {
	var text strings.Builder
	for _, s := range p {
		if s.isItem {
			text.WriteString(s.selector)
		} else {
			text.WriteString(record.FieldStep(s.field))
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// encoding is canonical, since maps marshal with sorted keys.
func encoding(value any) string {
	text, _ := json.Marshal(value) // It came from JSON.
	return string(text)
}
