// Package document reads JSON and YAML as a sequence of documents. A list gives
// its items one at a time, so that it may be of any length.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/ingest/files/paste"
)

// The limits on one document, or one item of a list. etcd's limit for an object is 1.5 MiB.
const (
	MaxBytes = 16 << 20
	MaxDepth = 500
)

// Items without a kind wait for their list's, up to this many bytes.
const maxWaitingBytes = 4 * MaxBytes

var (
	errTooLong = fmt.Errorf("a document is longer than the limit of %d MiB", MaxBytes>>20)
	errTooDeep = fmt.Errorf("a document is nested deeper than the limit of %d levels", MaxDepth)
	errStopped = errors.New("the caller has stopped")
)

// Document is one JSON value. With no Text, it stands for a list that has no items.
type Document struct {
	Text []byte
	Line int
	// Kind and APIVersion are what a typed list says of its items.
	Kind, APIVersion string
	// Captured is the time that a recorder wrote in a comment above it.
	Captured time.Time
}

// Fault places a cause at the document's first line.
func (d Document) Fault(cause error) error { return &paste.Fault{Line: d.Line, Cause: cause} }

// Get reads a GJSON path.
func (d Document) Get(path string) gjson.Result { return gjson.GetBytes(d.Text, path) }

// Sequence ends after its first error, which is a *paste.Fault.
type Sequence = iter.Seq2[Document, error]

// output takes documents until its caller stops.
type output func(Document) error

func sequence(read func(output) error) Sequence {
	return func(yield func(Document, error) bool) {
		err := read(func(d Document) error {
			switch {
			case len(d.Text) > MaxBytes:
				return d.Fault(errTooLong)
			case tooDeep(d.Text):
				return d.Fault(errTooDeep)
			case !yield(d, nil):
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Document{}, err)
		}
	}
}

// tooDeep takes valid JSON.
func tooDeep(text []byte) bool {
	if bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) <= MaxDepth {
		return false
	}
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= MaxDepth; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > MaxDepth
}

// list passes on items. Those of a typed list have no kind, and the list may give its own only after them.
type list struct {
	out              output
	line             int
	kind, apiVersion string
	items, size      int
	waiting          []Document
}

func isListKind(kind string) bool { return kind == "" || strings.HasSuffix(kind, "List") }

// describe takes in some of the list's own fields.
func (l *list) describe(fields []byte) {
	if kind := gjson.GetBytes(fields, "kind"); kind.Exists() {
		l.kind = kind.Str
	}
	if version := gjson.GetBytes(fields, "apiVersion"); version.Exists() {
		l.apiVersion = version.Str
	}
}

func (l *list) add(item Document) error {
	l.items++
	if len(l.waiting) > 0 || (l.kind == "" || l.apiVersion == "") && !item.Get("kind").Exists() && item.Get("metadata.name").Exists() {
		if l.waiting, l.size = append(l.waiting, item), l.size+len(item.Text); l.size > maxWaitingBytes {
			return l.waiting[0].Fault(fmt.Errorf("this item has no kind, and its list gives none within the limit of %d MiB",
				maxWaitingBytes>>20))
		}
		return nil
	}
	return l.pass(item)
}

func (l *list) pass(item Document) error {
	if kind := item.Get("kind").Str; kind != "" && isListKind(kind) && item.Get("items").Exists() {
		if tooDeep(item.Text) {
			return item.Fault(errTooDeep)
		}
		inner := list{out: l.out, line: item.Line}
		inner.describe(item.Text)
		if err := inner.addAll(item.Get("items"), item, nil); err != nil {
			return err
		}
		return inner.end()
	}
	item.Kind, item.APIVersion = strings.TrimSuffix(l.kind, "List"), l.apiVersion
	return l.out(item)
}

// addAll takes items that were read together. lines holds each one's line, where that is known.
func (l *list) addAll(items gjson.Result, whole Document, lines []int) error {
	for i, item := range items.Array() {
		if whole.Text = []byte(item.Raw); i < len(lines) {
			whole.Line = lines[i]
		}
		if err := l.add(whole); err != nil {
			return err
		}
	}
	return nil
}

func (l *list) end() error {
	for _, item := range l.waiting {
		if err := l.pass(item); err != nil {
			return err
		}
	}
	if l.items == 0 {
		return l.out(Document{Line: l.line})
	}
	return nil
}
