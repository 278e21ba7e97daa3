package document

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"sigs.k8s.io/yaml"

	"github.com/fleetline/fleetline/ingest/files/paste"
	"github.com/fleetline/fleetline/ingest/object/tree"
)

// A list's items are parsed about this many bytes at a time. Aliases work within that.
const itemsAtOnce = 1 << 20

var (
	topKey    = regexp.MustCompile(`^"?([A-Za-z][\w.-]*)"?:(?:\s+|$)`)
	yamlPlace = regexp.MustCompile(`line (\d+): (.*)`)

	errUnindented = errors.New("the YAML has lost its indentation, so what belongs under metadata cannot be told; " +
		"copy it again from the original or a raw view, or use -o json")
)

// YAML reads documents from a text that begins on a given line. They are parted by ---,
// or by nothing where a key comes again, as when files are joined with cat.
func YAML(text io.Reader, line int) Sequence {
	return sequence(func(out output) error {
		r := &yamlReader{out: out}
		for line, err := range paste.Lines(text, line) {
			if err == nil {
				err = r.take(line)
			}
			if err != nil {
				return err
			}
		}
		return r.end()
	})
}

// yamlReader cuts the text into pieces by its top level alone, and leaves the rest to the parser.
type yamlReader struct {
	out      output
	captured time.Time
	*yamlDocument
}

type yamlDocument struct {
	// margin is the indentation of the top level.
	margin   int
	keys     map[string]bool
	previous paste.Line
	lines    int

	// piece is the text that has not been parsed yet, and begins on line first.
	piece []byte
	first int

	list       *list
	itemIndent int
	itemLines  []int
	inItems    bool
}

func (r *yamlReader) take(line paste.Line) error {
	atTop := r.yamlDocument == nil || line.Indent <= r.margin
	switch {
	case atTop && (line.Text == "..." || line.Text == "---" || strings.HasPrefix(line.Text, "--- ")):
		return r.end()
	case line.Text == "" || atTop && line.Text[0] == '#':
		if r.yamlDocument != nil {
			r.piece = append(r.piece, '\n')
		} else if at := tree.Time(gjson.Get(strings.TrimLeft(line.Text, "# "), "time").Str); !at.IsZero() {
			r.captured = at
		}
		return nil
	}
	var key string
	if atTop || r.lines == 1 {
		if match := topKey.FindStringSubmatch(line.Text); match != nil {
			key = match[1]
		}
	}
	if r.yamlDocument != nil {
		// A copy often begins at the first letter, and so loses the first line's indentation.
		if key != "" && !atTop && len(r.keys) == 1 && strings.Contains(r.previous.Text, ": ") {
			r.margin, atTop = line.Indent, true
		}
		if atTop && key != "" && r.previous.Text == "metadata:" && r.previous.Indent <= r.margin {
			return line.Fault(errUnindented)
		}
		if atTop && r.keys[key] {
			if err := r.end(); err != nil {
				return err
			}
		}
	}
	if r.yamlDocument == nil {
		r.yamlDocument = &yamlDocument{margin: line.Indent, keys: map[string]bool{}, first: line.Number, itemIndent: -1, inItems: key == ""}
		r.list = &list{out: r.out, line: line.Number}
	}
	if atTop && key != "" {
		r.keys[key], r.inItems = true, line.Text == "items:"
	} else if err := r.noteItem(line); err != nil {
		return err
	}
	r.piece = append(append(append(r.piece, strings.Repeat(" ", max(0, line.Indent-r.margin))...), line.Text...), '\n')
	if r.previous, r.lines = line, r.lines+1; len(r.piece) > MaxBytes+itemsAtOnce {
		return &paste.Fault{Line: r.lastItem(), Cause: errTooLong}
	}
	return nil
}

func (d *yamlDocument) lastItem() int {
	if len(d.itemLines) == 0 {
		return d.first
	}
	return d.itemLines[len(d.itemLines)-1]
}

// noteItem passes on the items so far if a line begins another, and they are many.
func (r *yamlReader) noteItem(line paste.Line) error {
	if !r.inItems || line.Text != "-" && !strings.HasPrefix(line.Text, "- ") || r.itemIndent >= 0 && line.Indent != r.itemIndent {
		return nil
	}
	if r.itemIndent = line.Indent; len(r.piece) >= itemsAtOnce {
		if _, err := r.parsePiece(); err != nil {
			return err
		}
		if r.piece, r.first, r.itemLines = r.piece[:0], line.Number, nil; r.keys["items"] {
			r.piece, r.first = append(r.piece, "items:\n"...), line.Number-1
		}
	}
	r.itemLines = append(r.itemLines, line.Number)
	return nil
}

// parsePiece passes on its items, or else the piece itself.
func (r *yamlReader) parsePiece() (isList bool, err error) {
	doc := Document{Line: r.first, Captured: r.captured}
	if doc.Text, err = yaml.YAMLToJSONStrict(r.piece); err != nil {
		cause := strings.TrimPrefix(err.Error(), "yaml: ")
		if match := yamlPlace.FindStringSubmatch(cause); match != nil {
			within, _ := strconv.Atoi(match[1]) // The pattern admits only digits.
			doc.Line, cause = min(r.first+within-1, r.previous.Number), match[2]
		}
		if strings.Contains(cause, "max depth") {
			return false, doc.Fault(errTooDeep)
		}
		return false, doc.Fault(fmt.Errorf("this is not YAML, or it is cut short (%.200s)", cause))
	}
	items := gjson.ParseBytes(doc.Text)
	if !items.IsArray() {
		r.list.describe(doc.Text)
		if items = doc.Get("items"); !isListKind(r.list.kind) || !items.IsArray() && items.Raw != "null" {
			return false, r.out(doc)
		}
	}
	return true, r.list.addAll(items, doc, r.itemLines)
}

func (r *yamlReader) end() error {
	if r.yamlDocument == nil {
		return nil
	}
	defer func() { r.yamlDocument, r.captured = nil, time.Time{} }()
	// kubectl prints a list's kind after its items, so the last of these may be only a part.
	var cut error
	if r.keys["apiVersion"] && r.keys["items"] && !r.keys["kind"] {
		cut = r.previous.Fault(fmt.Errorf("%w, since its list ends without a kind", paste.ErrCutShort))
		if len(r.itemLines) < 2 {
			return cut
		}
		whole := strings.SplitAfter(string(r.piece), "\n")[:r.lastItem()-r.first]
		r.piece = []byte(strings.Join(whole, ""))
	}
	isList, err := r.parsePiece()
	if err = cmp.Or(err, cut); err != nil || !isList {
		return err
	}
	return r.list.end()
}
