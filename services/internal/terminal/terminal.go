// Package terminal makes text from clusters safe to print.
package terminal

import (
	"fmt"
	"strings"
	"unicode"
)

// Text writes control characters other than newline and tab as \uXXXX, so that
// a name or a message cannot drive the terminal. JSON keeps its meaning.
func Text(text string) string {
	var safe strings.Builder
	safe.Grow(len(text))
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

var breaks = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// Line is Text that also stays on one line and in one column.
func Line(text string) string { return breaks.Replace(Text(text)) }
