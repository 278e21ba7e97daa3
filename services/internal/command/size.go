package command

import (
	"errors"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// Size is a flag that takes a number of bytes, in Kubernetes' spelling or the usual one.
type Size int64

// Set implements pflag.Value.
func (s *Size) Set(text string) error {
	bytes, err := humanize.ParseBytes(strings.TrimSpace(text))
	// The parser drops commas, which would make 1,5G ten times too much.
	if err != nil || bytes > math.MaxInt64 || strings.Contains(text, ",") {
		return errors.New("write a size like 512MiB, 512Mi or 1.5GB")
	}
	*s = Size(bytes)
	return nil
}

func (s *Size) String() string {
	if *s == 0 {
		return "0"
	}
	return strings.NewReplacer(".0 ", "", " ", "").Replace(humanize.IBytes(uint64(*s)))
}

// Type implements pflag.Value.
func (*Size) Type() string { return "size" }
