package manual

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// omitted stands for any lines if it is alone on its line, and otherwise for any text within the line.
const omitted = "..."

// Check compares what the command did with the page. A command must fail if, and only if, the page shows its error.
func (s Step) Check(printed string, status int) error {
	fault := func(format string, args ...any) error {
		return fmt.Errorf("%s: %s\n$ %s\n%s", s.Place, fmt.Sprintf(format, args...), s.Command, printed)
	}
	showsError := slices.ContainsFunc(s.Shown, func(line string) bool { return strings.HasPrefix(line, "fleetline: ") })
	if showsError != (status != 0) {
		return fault("the page does not expect exit status %d", status)
	}

	var screen strings.Builder
	for line := range strings.Lines(printed) {
		screen.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	pattern := `\A`
	for _, line := range s.Shown {
		if line == omitted {
			pattern += `(?:.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), regexp.QuoteMeta(omitted), ".*") + `\n`
		}
		if !regexp.MustCompile(pattern).MatchString(screen.String()) {
			return fault("the command does not print this line here: %s", line)
		}
	}
	if !regexp.MustCompile(pattern + `\n*\z`).MatchString(screen.String()) {
		return fault("the command prints more than the page shows; mark omitted lines with %s", omitted)
	}
	return nil
}
