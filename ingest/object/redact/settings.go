package redact

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/ingest/object/diff"
	"github.com/fleetline/fleetline/ingest/object/tree"
)

// setting is what is known of a place within free-form configuration.
type setting struct {
	// named is set where a key or a flag says what the value is.
	named bool
	// secret is a credential by its own name, and nearSecret lies beneath such a name.
	secret, nearSecret bool
	// sealed makes all beneath it secret, as in env.
	sealed           bool
	sparesReferences bool
	optIn
}

// setting begins at the field that the walker has reached.
func (w *walker) setting() setting { return setting{optIn: w.keep.at(w.path)} }

// The fields that hold the value which their parent names.
var valueFields = strings.Fields("value values data plain raw inline string array map")

func (s setting) under(name string) setting {
	class, isValue := credentialName(name), slices.Contains(valueFields, name)
	s.sealed = s.sealed || slices.ContainsFunc(fieldRules[name], func(rule fieldRule) bool { return rule.treatment == asEnvironment })
	s.nearSecret = s.nearSecret || s.secret || class == someCredentials
	s.secret = s.sealed || class == oneCredential || s.secret && isValue
	s.named = s.named || !isValue
	s.optIn = s.optIn.under(name)
	return s
}

// readable reports whether the owner has opted the value in, and no name speaks against that.
func (s setting) readable() bool { return s.kept && !s.secret && !s.nearSecret }

// settings hashes the values under node that are not plainly harmless, and keeps its keys and structure.
func (w *walker) settings(node any, s setting) any {
	switch value := node.(type) {
	case tree.Map:
		w.settingsMap(value, s, "")
	case []any:
		s.named = false
		for i, child := range value {
			if item, isMap := child.(tree.Map); isMap {
				w.settingsMap(item, s, parameterName(item))
			} else {
				value[i] = w.settings(child, s)
			}
		}
	case string:
		return w.value(value, s)
	case json.Number:
		if redacted := w.value(value.String(), s); redacted != value.String() {
			return redacted
		}
	}
	return node
}

// parameterName returns the field of a list's item that serves as the key of its value, or "".
func parameterName(item tree.Map) string {
	field := nameField(item)
	hasValue := item["valueFrom"] != nil || slices.ContainsFunc(valueFields, func(key string) bool { return item[key] != nil })
	if !hasValue || field == "key" && !plainWords(tree.String(item, field)) {
		return ""
	}
	return field
}

func (w *walker) settingsMap(fields tree.Map, s setting, naming string) {
	item := s
	if naming != "" {
		item = s.under(tree.String(fields, naming))
	}
	for key, child := range fields {
		w.path = append(w.path, step{fields, key})
		switch {
		case naming != "" && key == naming, s.sparesReferences && isReference(fields, key):
			fields[key] = w.walk(child)
		case fields["kind"] == "Secret" && isSecretData(key):
			fields[key] = w.hashAll(child)
		case naming != "" && slices.Contains(valueFields, key):
			fields[key] = w.settings(child, item)
		case treatmentOf(w.path) == asCommand:
			fields[key] = w.command(child, s.under(key))
		default:
			fields[key] = w.settings(child, s.under(key))
		}
		w.path = w.path[:len(w.path)-1]
	}
}

// value redacts one text of free-form configuration, which may be a whole file.
func (r *Redactor) value(text string, s setting) string {
	switch {
	case harmless(text, s):
		return text
	case s.secret:
		return r.hash(text)
	case s.readable():
		return r.Text(text)
	case isJSON(text):
		return r.file(text, s, r.jsonFile)
	case hasLines(text) || strings.Contains(text, ": "):
		return r.file(text, s, r.lines)
	}
	return r.aroundTimes(text)
}

// aroundTimes leaves timestamps out of the hashes, so that a write which only moves one is still seen for what it is.
func (r *Redactor) aroundTimes(text string) string {
	times := diff.Timestamps(text)
	if len(times) == 0 {
		return r.hash(text)
	}
	var redacted strings.Builder
	end := 0
	for _, time := range append(times, []int{len(text), len(text)}) {
		before, core, after := trim(text[end:time[0]], " \t\r\n")
		redacted.WriteString(before + r.hash(core) + after + text[time[0]:time[1]])
		end = time[1]
	}
	return redacted.String()
}

// trim returns a text in three parts, of which the outer ones are made of cutset.
func trim(text, cutset string) (before, core, after string) {
	rest := strings.TrimLeft(text, cutset)
	core = strings.TrimRight(rest, cutset)
	return text[:len(text)-len(rest)], core, rest[len(core):]
}

var (
	switches  = strings.Fields("true false yes no on off enabled disabled null none")
	logLevels = strings.Fields("trace debug verbose info notice warn warning error fatal critical panic")
	// A number, a quantity or a duration.
	amount = regexp.MustCompile(`^[+-]?(?:\d+(?:\.\d+)?(?:%|(?i:[kmgtpe]i?b?|b))?|(?:\d+(?:\.\d+)?(?:[nuµm]?s|[mhdwy]))+)$`)
	// From 2017 to 2033, in seconds down to nanoseconds.
	unixTime = regexp.MustCompile(`^1[5-9]\d{8}(?:\d{3}){0,3}(?:\.\d+)?$`)
)

// A longer number could be a credential. A named one may be a size in bytes, and any other a port.
const namedDigits, bareDigits, longestHarmless = 11, 5, 32

func harmless(text string, s setting) bool {
	if text = strings.TrimSpace(text); len(text) > longestHarmless {
		return false
	}
	digits := 0
	for i := range len(text) {
		if isDigit(text[i]) {
			digits++
		}
	}
	switch lower := strings.ToLower(text); {
	case text == "" || text == "{}" || text == "[]" || slices.Contains(switches, lower):
		return true
	case s.secret:
		return false
	case digits == 0:
		return slices.Contains(logLevels, lower)
	case digits <= bareDigits:
		return amount.MatchString(text)
	}
	return s.named && !s.nearSecret && (digits <= namedDigits && amount.MatchString(text) || unixTime.MatchString(text))
}
