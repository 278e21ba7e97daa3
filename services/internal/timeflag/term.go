package timeflag

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// A bare m is refused, since it is minutes to some and months to others.
var (
	term      = regexp.MustCompile(`^(\d{1,5}) ?(h|d|w|mo|y)(?:ours?|ays?|eeks?|nths?|ears?)?$`)
	daysInOne = map[string]float64{"h": 1.0 / 24, "d": 1, "w": 7, "mo": 365.25 / 12, "y": 365.25}
)

// Term is a flag for how long something is kept. It is rounded up to whole days, and 0 is for ever.
type Term time.Duration

// Set implements pflag.Value.
func (t *Term) Set(text string) error {
	const mostDays = 100 * 366
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "forever" {
		*t = 0
		return nil
	}
	var days float64
	if match := term.FindStringSubmatch(text); match != nil {
		count, _ := strconv.ParseFloat(match[1], 64) // The pattern admits only digits.
		days = math.Ceil(count*daysInOne[match[2]] - 1e-9)
	}
	if days < 1 || days > mostDays {
		return errors.New("write a time from 1d to 100y, like 30d, 6w, 13mo or 2y, or the word forever")
	}
	*t = Term(time.Duration(days) * day)
	return nil
}

func (t *Term) String() string {
	if *t == 0 {
		return "forever"
	}
	return fmt.Sprint(int64(time.Duration(*t)/day), "d")
}

// Type implements pflag.Value.
func (*Term) Type() string { return "term" }
