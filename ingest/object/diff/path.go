package diff

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/fleetline/fleetline/ingest/object/tree"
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
	for i, s := range p {
		switch {
		case s.isItem:
			text.WriteString(s.selector)
		case s.field == "" || strings.ContainsAny(s.field, `.[]" `):
			text.WriteString("[" + strconv.Quote(s.field) + "]")
		case i > 0:
			text.WriteString("." + s.field)
		default:
			text.WriteString(s.field)
		}
	}
	return text.String()
}

func scalar(value any) bool {
	switch value.(type) {
	case string, json.Number:
		return true
	}
	return false
}

// encoding is canonical, since maps marshal with sorted keys.
func encoding(value any) string {
	text, _ := json.Marshal(value) // It came from JSON.
	return string(text)
}
