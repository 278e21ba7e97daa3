package wording

import (
	"errors"
	"regexp"
	"strconv"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

// TimeForms says what ParseTime takes.
const TimeForms = "2026-03-01T09:30:00Z, 2026-03-01, now, or a time ago such as 90m or 7d; UTC unless it has a zone"

// Parsing takes fractions of a second without their being named here.
var layouts = []string{
	"2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly,
}

// Go's durations stop at hours.
var daysAndRest = regexp.MustCompile(`^(\d{1,5})d(.*)$`)

// ParseTime reads an instant, or a duration before now. A date stands for its first instant.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if t, ok := record.ParseInstant(text); ok {
		return t, record.CheckTime(t)
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC(), record.CheckTime(t)
		}
	}
	t := now.UTC()
	if text == "now" {
		return t, nil
	}
	if match := daysAndRest.FindStringSubmatch(text); match != nil {
		days, _ := strconv.Atoi(match[1]) // The pattern admits only digits.
		t, text = t.AddDate(0, 0, -days), "0s"+match[2]
	}
	ago, err := time.ParseDuration(text)
	if err != nil || ago < 0 {
		return time.Time{}, errors.New("write it as " + TimeForms)
	}
	return t.Add(-ago), record.CheckTime(t.Add(-ago))
}
