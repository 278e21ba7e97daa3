package table

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const agePattern = `(?:(?:\d{1,5}[smhdy]){1,2}|<unknown>|<invalid>|<none>|<nil>|\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+))`

// A quoted mail and grep both put something before each line.
const linePrefix = `^(?:> ?)*(?:[^\s:]+:)*?\s*`

// cell is what a column holds. A row is told by its cells and not by their places, which pasting does not keep.
type cell struct {
	pattern    string
	mayBeEmpty bool
}

var cells = map[string]cell{
	"namespace": {`(?P<namespace>[a-z0-9][a-z0-9-]*)`, true},
	"lastseen":  {`(?P<last>` + agePattern + `)(?: \(x(?P<count>\d{1,18}) over (?P<first>` + agePattern + `)\))?`, false},
	"firstseen": {`(?P<first>` + agePattern + `)`, false},
	"count":     {`(?P<count>\d{1,18}|<none>)`, false},
	"type":      {`(?P<type>[A-Za-z]+)`, true},
	"reason":    {`(?P<reason>\S+(?: \S+)*?)`, true},
	"object":    {`(?P<kind>[A-Za-z][\w.-]*)/(?P<object>\S*)`, false},
	"kind":      {`(?P<kind>[A-Z]\w*)`, false},
	"name":      {`(?P<name>\S+)`, false},
	"subobject": {`(?:spec\.\S+|\S+\{\S*\}|implicitly required container \S+)`, true},
	"source":    {`(?P<source>[^\s,]+)(?:, ?\S*)?`, true},
	"message":   {`(?P<message>\S.*?)`, true},
}

var (
	otherHeadings = strings.NewReplacer("last seen", "lastseen", "first seen", "firstseen", "subobjectpath", "subobject")
	synonyms      = map[string]string{"age": "lastseen", "from": "source"}
)

// layout reads the rows of one arrangement of columns.
type layout struct {
	columns []string
	// aligned wants two blanks between cells, which lets a cell be empty or hold a blank. squeezed is for text that has lost those.
	aligned, squeezed *regexp.Regexp
}

func newLayout(columns []string) *layout {
	build := func(gap string, filled ...string) *regexp.Regexp {
		pattern := linePrefix
		for _, column := range columns {
			pattern += `(?:` + cells[column].pattern + `(?:` + gap + `|$))`
			if cells[column].mayBeEmpty && !slices.Contains(filled, column) {
				pattern += `?`
			}
		}
		return regexp.MustCompile(pattern + `$`)
	}
	return &layout{columns, build(`\s{2,}`), build(`\s+`, "type", "reason")}
}

// headerColumns returns nil unless a line is the header of an Event table.
func headerColumns(text string) []string {
	if len(text) > 1000 {
		return nil
	}
	columns := strings.Fields(otherHeadings.Replace(strings.ToLower(strings.Join(strings.Fields(strings.TrimLeft(text, "> ")), " "))))
	for i, column := range columns {
		if synonym := synonyms[column]; synonym != "" {
			columns[i] = synonym
		}
		if _, known := cells[columns[i]]; !known || slices.Index(columns, columns[i]) < i {
			return nil
		}
	}
	if !slices.Contains(columns, "reason") || !slices.Contains(columns, "message") {
		return nil
	}
	return columns
}

// usualLayouts are tried on a row without a header, the most particular first.
var usualLayouts = sync.OnceValue(func() (layouts []*layout) {
	for _, header := range []string{
		"NAMESPACE LAST SEEN FIRST SEEN COUNT NAME KIND SUBOBJECT TYPE REASON SOURCE MESSAGE",
		"NAMESPACE LAST SEEN TYPE REASON OBJECT SUBOBJECT SOURCE MESSAGE FIRST SEEN COUNT NAME",
		"NAMESPACE LAST SEEN TYPE REASON OBJECT MESSAGE",
		"NAMESPACE LAST SEEN TYPE REASON KIND MESSAGE",
		"Type Reason Age From Message",
	} {
		layouts = append(layouts, newLayout(headerColumns(header)))
	}
	return layouts
})

// match returns a row's cells by name, or nil.
func (l *layout) match(text string) map[string]string {
	if found := cellsOf(l.aligned, text); found != nil {
		return found
	}
	return cellsOf(l.squeezed, text)
}

func cellsOf(pattern *regexp.Regexp, text string) map[string]string {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	found := map[string]string{}
	for i, name := range pattern.SubexpNames() {
		if name != "" && match[i] != "" && match[i] != "<none>" {
			found[name] = match[i]
		}
	}
	return found
}

var eventType = regexp.MustCompile(`^(?:Normal|Warning|Error|Info)$`)

// matchUsual reads a row without a header.
func matchUsual(text string) (*layout, map[string]string) {
	if !startsRow.MatchString(text) {
		return nil, nil
	}
	for _, squeezed := range []bool{false, true} {
		for _, l := range usualLayouts() {
			pattern := l.aligned
			if squeezed {
				pattern = l.squeezed
			}
			// A message can end like a wide row, but hardly in an Event's name.
			found := cellsOf(pattern, text)
			if eventType.MatchString(found["type"]) &&
				(!squeezed || found["object"] == "" || found["name"] == "" || eventSuffix.MatchString(found["name"])) {
				return l, found
			}
		}
	}
	return nil, nil
}

// startsRow tells a row, whole or not, from other text.
var startsRow = regexp.MustCompile(linePrefix + `(?:(?:\S+\s+)?` + agePattern + `(?:\s+\(x|\s+(?:Nor|War|Err|Inf)|\s+` +
	agePattern + `\s|\s{2,}[A-Z]|$)` +
	`|(?:Normal|Warning)(?:\s{2,}|\s\S+\s+` + agePattern + `|$))`)
