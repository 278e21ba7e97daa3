package record

import "regexp"

// RedactedPrefix starts each value that a shipper or an import has replaced with a hash.
const RedactedPrefix = "redacted:"

// Redacted finds those hashes, which may lie within a text. Two clusters give the same value different ones.
var Redacted = regexp.MustCompile(RedactedPrefix + `[0-9a-f]{16}`)
