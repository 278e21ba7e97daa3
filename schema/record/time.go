package record

import (
	"fmt"
	"strings"
	"time"
)

// The times that a record may carry.
var (
	MinTime = time.Date(1971, 1, 1, 0, 0, 0, 0, time.UTC)
	MaxTime = time.Date(2149, 1, 1, 0, 0, 0, 0, time.UTC)
)

// CheckTime refuses a time outside MinTime to MaxTime.
func CheckTime(t time.Time) error {
	if t.Before(MinTime) || t.After(MaxTime) {
		return fmt.Errorf("the time %s is outside the years %d to %d", t.Format(time.RFC3339), MinTime.Year(), MaxTime.Year())
	}
	return nil
}

func checkOptionalTimes(times ...time.Time) error {
	for _, t := range times {
		if t.IsZero() {
			continue
		}
		if err := CheckTime(t); err != nil {
			return err
		}
	}
	return nil
}

// ParseInstant reads a date and time with a zone, as RFC 3339, date(1) and strftime write them.
func ParseInstant(text string) (t time.Time, ok bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07"} {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return t.UTC(), true
		}
	}
	return time.Time{}, false
}

// Earlier returns the earlier of two times.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Week returns the Monday (UTC) of t's week.
func Week(t time.Time) time.Time {
	// Go's zero time is a Monday.
	return t.UTC().Truncate(7 * 24 * time.Hour)
}
