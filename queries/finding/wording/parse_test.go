package wording_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetline/fleetline/queries/finding/wording"
)

var now = time.Date(2026, 3, 10, 14, 0, 0, 0, time.FixedZone("east", 2*60*60))

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"2026-03-01T09:30:00Z":        "2026-03-01T09:30:00Z",
		"2026-03-01T09:30:00.5+02:00": "2026-03-01T07:30:00.5Z",
		"2026-03-01T09:30:00+0200":    "2026-03-01T07:30:00Z",
		"2026-03-01 09:30:00-05":      "2026-03-01T14:30:00Z",
		"2026-03-01T09:30":            "2026-03-01T09:30:00Z",
		"2026-03-01 09:30:00.123456":  "2026-03-01T09:30:00.123456Z",
		"2026-03-01":                  "2026-03-01T00:00:00Z",
		"90m":                         "2026-03-10T10:30:00Z",
		"7d":                          "2026-03-03T12:00:00Z",
		"1d12h":                       "2026-03-09T00:00:00Z",
		"0s":                          "2026-03-10T12:00:00Z",
	} {
		got, err := wording.ParseTime(text, now)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got.Format(time.RFC3339Nano), text)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{
		"", "yesterday", "5", "-5m", "1d-5m", "1.5d", "7days", "2026-02-30", "0001-01-01", "9999-01-01", "99999d",
	} {
		_, err := wording.ParseTime(text, now)
		assert.Error(t, err, text)
	}
}
