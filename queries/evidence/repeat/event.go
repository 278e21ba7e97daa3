package repeat

import (
	"slices"
	"strings"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

const (
	// An Event's times are cut to the second, and a table is saved a moment after its ages were worked out.
	tolerance = 3 * time.Second
	// A row without an age is at most as old as clusters keep their Events.
	longestKept = 3 * time.Hour
)

// occurrence is a time at which an Event happened, which may have been up to slack earlier.
type occurrence struct {
	at    time.Time
	slack time.Duration
}

func occurrenceOf(at time.Time, slackSeconds int64) occurrence {
	if slackSeconds == record.AnySlack {
		return occurrence{at, longestKept}
	}
	return occurrence{at, time.Duration(slackSeconds) * time.Second}
}

func (o occurrence) earliest() time.Time { return o.at.Add(-o.slack - tolerance) }

func (o occurrence) mayBe(other occurrence) bool {
	return !o.at.Before(other.earliest()) && !other.at.Before(o.earliest())
}

// event is the latest version under one UID, with the occurrences that any of its versions dates.
type event struct {
	record.Event
	first, last occurrence
	occurrences []occurrence
}

func newEvent(latest record.Event) *event {
	e := &event{Event: latest}
	e.first, e.last = occurrenceOf(latest.First, latest.FirstSlackSeconds), occurrenceOf(latest.Last, latest.SlackSeconds)
	e.note(latest)
	return e
}

func (e *event) note(version record.Event) {
	if last := occurrenceOf(version.Last, version.SlackSeconds); !version.First.Equal(version.Last) && len(e.occurrences) == 0 {
		e.occurrences = []occurrence{e.first, last}
	} else {
		e.occurrences = append(e.occurrences, last)
	}
}

// source is shared by the records that are known to be of different Events. It is empty for those with a UID of their own.
func (e *event) source() string {
	switch {
	case strings.HasPrefix(e.UID, record.RowUID):
		return e.UID[:strings.LastIndex(e.UID, "-")+1]
	case strings.HasPrefix(e.UID, record.DerivedUID):
		return record.DerivedUID
	}
	return ""
}

// showsFirst is false for a row that gives only when the Event last happened.
func (e *event) showsFirst() bool {
	return !strings.HasPrefix(e.UID, record.RowUID) || !e.First.Equal(e.Last)
}

// keys are what another record of the Event has in common with this one: its name, or its words as kubectl may print them.
func (e *event) keys() []string {
	words := func(text string) string { return e.Reason + "\n" + strings.Join(strings.Fields(text), " ") }
	keys := []string{words(e.Message)}
	if line, _, more := strings.Cut(strings.TrimSpace(e.Message), "\n"); more {
		keys = append(keys, words(line+"..."))
	}
	if e.Name != "" {
		keys = slices.Insert(keys, 0, e.Name)
	}
	return keys
}

// mayBe reports whether nothing tells apart two records that share a key.
func (e *event) mayBe(other *event) bool {
	fits := func(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }
	// A table adds the host to the reporter.
	program := func(reporter string) string {
		name, _, _ := strings.Cut(reporter, ",")
		return strings.TrimSpace(name)
	}
	a, b := e.Regarding, other.Regarding
	switch {
	case !fits(a.Kind, b.Kind) || !fits(a.Group, b.Group) || !fits(a.Namespace, b.Namespace) || !fits(a.UID, b.UID):
		return false
	case e.Name != "" && other.Name != "":
		return e.Name == other.Name
	case !fits(e.Type, other.Type) || !fits(program(e.Reporter), program(other.Reporter)):
		return false
	case e.showsFirst() && other.showsFirst():
		return e.first.mayBe(other.first)
	}
	return !e.last.at.Before(other.first.earliest()) && !other.last.at.Before(e.first.earliest())
}
