// Package table reads the Event tables that kubectl get events, kubectl events and kubectl describe print.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleetline/fleetline/ingest/files/paste"
	"github.com/fleetline/fleetline/schema/record"
)

// MaxBytes limits a table, which is held whole since its rows are identified by all of it.
const MaxBytes = 64 << 20

const (
	longestMessage = 4096
	// Even a blank line takes this much memory.
	leastLineBytes = 32
)

// ErrNoEvents means that a description has no Events section.
var ErrNoEvents = errors.New("this description has no Events section, and import reads no other part of one; give it the object's -o yaml")

// Row is an Event without its identity and times.
type Row struct {
	record.Event
	LastSeen, FirstSeen Age
}

// Table holds the rows of one command's output.
type Table struct {
	Rows []Row
	// Described is set for the output of describe.
	Described bool
	// Strays counts the lines that are no part of a table, the first of which is FirstStray.
	Strays, FirstStray int
}

var (
	nothingFound = regexp.MustCompile(`^No (?:resources|events) found\b`)
	rule         = regexp.MustCompile(`^[-.…\s]*$`)
	blanks       = strings.NewReplacer("\u00a0", " ", "\t", "   ")
)

// Begins reports whether a line can be the first of a table or a description.
func Begins(line paste.Line) bool {
	line.Text = blanks.Replace(line.Text)
	s := subjectOf("")
	_, isField := s.take(line, false)
	l, _ := matchUsual(line.Text)
	return isField || l != nil || headerColumns(line.Text) != nil || nothingFound.MatchString(line.Text)
}

type reader struct {
	Table
	subject
	layout *layout
	// headed is set if a header gave the layout, and complete once the text has shown a table, even an empty one.
	headed, complete bool
	// inFields is set within a description, outside its Events.
	inFields bool
	afterRow bool
}

// Read takes a section that begins on a given line. With a fault, it returns the rows before that.
func Read(section io.Reader, first int, command string) (Table, error) {
	var lines []paste.Line
	var unreadable error
	size := 0
	for line, err := range paste.Lines(section, first) {
		if size += max(len(line.Text), leastLineBytes) + 1; size > MaxBytes {
			return Table{}, line.Fault(fmt.Errorf("the table is longer than the limit of %d MiB", MaxBytes>>20))
		}
		if unreadable = err; err == nil {
			lines = append(lines, line)
		}
	}
	r := reader{subject: subjectOf(command)}
	for _, line := range unwrap(lines) {
		line.Text = blanks.Replace(line.Text)
		if err := r.takeLine(line); err != nil {
			return r.Table, err
		}
	}
	if unreadable != nil {
		return r.Table, unreadable
	}
	if len(r.Rows) == 0 && r.Strays > 0 && !r.Described {
		return r.Table, &paste.Fault{Line: r.FirstStray, Cause: errors.New("this line does not fit the table's header, and no other does")}
	}
	if !r.complete {
		return r.Table, &paste.Fault{Line: first, Cause: ErrNoEvents}
	}
	return r.Table, nil
}

func (r *reader) takeLine(line paste.Line) error {
	// A message may go on in a line that looks like a field.
	if field, isField := r.take(line, r.afterRow); isField {
		r.Described, r.inFields, r.layout, r.headed = true, field != "Events", nil, false
		r.complete, r.afterRow = r.complete || !r.inFields, false
		return nil
	}
	if r.inFields || rule.MatchString(line.Text) {
		r.afterRow = false
		return nil
	}
	if columns := headerColumns(line.Text); columns != nil {
		if r.layout == nil || !slices.Equal(columns, r.layout.columns) {
			r.layout = newLayout(columns)
		}
		r.headed, r.complete = true, true
		return nil
	}
	var found map[string]string
	if r.headed {
		found = r.layout.match(line.Text)
	} else if l, cells := matchUsual(line.Text); l != nil &&
		(r.layout == nil || len(l.columns) >= len(r.layout.columns) || !slices.Contains(r.layout.columns, "count")) {
		// A row that is cut short can look like one of a narrower layout.
		r.layout, found = l, cells
	}
	switch {
	case found != nil:
		r.Rows, r.complete, r.afterRow = append(r.Rows, r.row(found)), true, true
	case nothingFound.MatchString(line.Text):
		r.complete = true
	case startsRow.MatchString(line.Text):
		return line.Fault(errors.New("this row lacks some of its table's columns, so it is cut short or was wrapped"))
	case r.Described && r.afterRow:
		// describe prints the line ends within a message.
		last := &r.Rows[len(r.Rows)-1]
		last.Message = fmt.Sprintf("%.*s", longestMessage, last.Message+" "+line.Text)
	default:
		r.Strays, r.FirstStray = r.Strays+1, cmp.Or(r.FirstStray, line.Number)
	}
	return nil
}

func (r *reader) row(found map[string]string) Row {
	modern := slices.Contains(r.layout.columns, "object")
	count, _ := strconv.ParseInt(found["count"], 10, 64) // A row that shows none happened once.
	row := Row{LastSeen: parseAge(found["last"], modern), FirstSeen: parseAge(found["first"], modern), Event: record.Event{
		Namespace: cmp.Or(found["namespace"], r.Namespace), Regarding: r.regarding(found), Count: max(1, count),
		Type: found["type"], Reason: found["reason"], Message: found["message"], Reporter: found["source"],
	}}
	if eventSuffix.MatchString(found["name"]) {
		row.Name = found["name"]
	}
	if !row.LastSeen.Known() && row.Count == 1 {
		row.LastSeen = row.FirstSeen
	}
	if !row.FirstSeen.Known() && row.Count == 1 {
		row.FirstSeen = row.LastSeen
	}
	return row
}

// Digest is the same however the table was saved or pasted.
func (t Table) Digest() (digest string) {
	for _, row := range t.Rows {
		digest = record.Digest(digest, row.Regarding.String(), row.Reason, strings.Join(strings.Fields(row.Message), " "),
			fmt.Sprint(row.LastSeen, row.Count))
	}
	return digest
}

// Events dates the rows by when the table was taken. Of several readings of one table, the highest stands.
func (t Table) Events(taken time.Time, reading int64) []record.Event {
	digest, events := t.Digest(), make([]record.Event, len(t.Rows))
	for i, row := range t.Rows {
		e := row.Event
		e.UID, e.ResourceVersion = fmt.Sprintf("%s%s-%06d", record.RowUID, digest, i+1), strconv.FormatInt(reading, 10)
		e.Last, e.SlackSeconds = row.LastSeen.Before(taken)
		if e.First, e.FirstSlackSeconds = row.FirstSeen.Before(taken); e.First.After(e.Last) {
			e.First = e.Last
		}
		events[i] = e
	}
	return events
}
