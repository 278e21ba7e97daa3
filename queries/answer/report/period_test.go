package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWeeks(t *testing.T) {
	for _, c := range []struct {
		text, zone, since, previous string
		hours                       float64
	}{
		{"2026-W53", "", "2026-12-28T00:00:00Z", "2026-W52", 168},
		{"2027-W01", "UTC", "2027-01-04T00:00:00Z", "2026-W53", 168},
		{" 2026w1 ", "Asia/Kolkata", "2025-12-29T00:00:00+05:30", "2025-W52", 168},
		{"2026-W13", "Europe/Berlin", "2026-03-23T00:00:00+01:00", "2026-W12", 167},
		{"2026-W43", "Europe/Berlin", "2026-10-19T00:00:00+02:00", "2026-W42", 169},
		// That Monday had no midnight.
		{"2021-W12", "Asia/Tehran", "2021-03-22T01:00:00+04:30", "2021-W11", 167},
	} {
		zone, err := Zone(c.zone)
		require.NoError(t, err)
		week, err := ParseWeek(c.text, zone)
		require.NoError(t, err)
		assert.Equal(t, []any{c.since, c.previous, c.hours},
			[]any{week.Since.Format(time.RFC3339), week.Previous().Week, week.Duration().Hours()}, c.text)
		assert.True(t, week.Previous().Until.Equal(week.Since), c.text)
		assert.Equal(t, week, LastWholeWeek(week.Until))
		assert.Equal(t, week.Previous(), LastWholeWeek(week.Until.Add(-time.Nanosecond)))
	}
}

func TestWrongWeeksAndZones(t *testing.T) {
	for text, says := range map[string]string{
		"2025-W53": "1 to 52", "2026-W00": "1 to 53", "52": "like 2026-W52", "2026-12-21": "like 2026-W52", "0001-W01": "0001",
	} {
		_, err := ParseWeek(text, time.UTC)
		assert.ErrorContains(t, err, says, text)
	}
	for _, name := range []string{"Local", "CEST", "../etc/passwd"} {
		_, err := Zone(name)
		assert.ErrorContains(t, err, "no time zone", name)
	}
}
