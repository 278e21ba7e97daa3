// Package timeflag has the flags that take a time, or a length of time.
package timeflag

import (
	"time"

	"github.com/fleetline/fleetline/queries/finding/wording"
)

// Flag takes what wording.ParseTime does. It is the zero time until it is set.
type Flag struct{ time.Time }

// Set implements pflag.Value.
func (f *Flag) Set(text string) (err error) {
	f.Time, err = wording.ParseTime(text, time.Now())
	return err
}

// String is empty for the zero time.
func (f *Flag) String() string {
	if f.IsZero() {
		return ""
	}
	return f.Format(time.RFC3339Nano)
}

// Type implements pflag.Value.
func (*Flag) Type() string { return "time" }
