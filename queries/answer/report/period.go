package report

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // A container may have no zones of its own.

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
)

// Period is what a report covers. It holds its start and not its end.
type Period struct {
	// Week is the ISO week, like 2026-W52, or empty for any other range.
	Week string `json:"week"`
	coverage.Interval
	Zone string `json:"zone"`
}

// Zone reads an IANA name. The empty one is UTC.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	// The server's own zone would make one request give different reports.
	if err != nil || zone == time.Local {
		return nil, fmt.Errorf("there is no time zone %q; give a name like Europe/Berlin or UTC", name)
	}
	return zone, nil
}

// WeekOf returns the ISO week that holds an instant, in the instant's zone.
func WeekOf(t time.Time) Period {
	year, week := t.ISOWeek()
	monday := t.Day() - (int(t.Weekday())+6)%7
	return Period{Week: fmt.Sprintf("%d-W%02d", year, week), Zone: t.Location().String(), Interval: coverage.Interval{
		Since: startOfDay(t, monday), Until: startOfDay(t, monday+7),
	}}
}

// startOfDay takes a day of t's month, which may lie beyond it.
func startOfDay(t time.Time, day int) time.Time {
	start := time.Date(t.Year(), t.Month(), day, 0, 0, 0, 0, t.Location())
	if start.Hour() > 12 {
		// The clocks skipped midnight.
		_, start = start.ZoneBounds()
	}
	return start
}

// LastWholeWeek is the latest that had ended by now.
func LastWholeWeek(now time.Time) Period { return WeekOf(now).Previous() }

var isoWeek = regexp.MustCompile(`^(\d{4})-?W(\d{1,2})$`)

// ParseWeek reads a week like 2026-W52.
func ParseWeek(text string, zone *time.Location) (Period, error) {
	match := isoWeek.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text)))
	if match == nil {
		return Period{}, fmt.Errorf("the week is %q; write an ISO week like 2026-W52", text)
	}
	// The pattern admits only digits.
	year, _ := strconv.Atoi(match[1])
	week, _ := strconv.Atoi(match[2])
	// The first week holds 4 January, and the last 28 December.
	if _, last := time.Date(year, time.December, 28, 12, 0, 0, 0, zone).ISOWeek(); week < 1 || week > last {
		return Period{}, fmt.Errorf("there is no week %s: %d has weeks 1 to %d", text, year, last)
	}
	period := WeekOf(time.Date(year, time.January, 4+7*(week-1), 12, 0, 0, 0, zone))
	return period, record.CheckTime(period.Since)
}

// Range is a period that need not be a week.
func Range(since, until time.Time, zone *time.Location) (Period, error) {
	if !until.After(since) {
		return Period{}, errors.New("until must be later than since")
	}
	return Period{Interval: coverage.Interval{Since: since.In(zone), Until: until.In(zone)}, Zone: zone.String()}, nil
}

// Previous is the week before a week, and else as long a range before.
func (p Period) Previous() Period {
	if p.Week != "" {
		return WeekOf(p.Since.Add(-time.Second))
	}
	p.Interval = coverage.Interval{Since: p.Since.Add(-p.Duration()), Until: p.Since}
	return p
}

func (p Period) has(t time.Time) bool { return !t.Before(p.Since) && t.Before(p.Until) }
