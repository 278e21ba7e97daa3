package redact

import (
	"regexp"
	"strings"
)

// A failure's message quotes what was wrong with a field, or the whole of a patch.
var quotedValue = regexp.MustCompile(`(?s)(?:(?:Invalid|Unsupported|Duplicate) value: ` +
	`|error found in #|cannot be handled as |denied the request: |may not change fields )(.+)`)

// Failure redacts the message with which a write to a kind was refused.
func (r *Redactor) Failure(kind, message string) string {
	match := quotedValue.FindStringSubmatchIndex(message)
	// A webhook's reasons are worth keeping, unless it was shown a Secret.
	if match == nil || kind != "Secret" && strings.HasPrefix(message[match[0]:], "denied") {
		return r.Text(message)
	}
	return r.Text(message[:match[2]]) + r.hash(message[match[2]:])
}
