package redact

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fleetline/fleetline/ingest/object/tree"
)

func isJSON(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && (text[0] == '{' || text[0] == '[') && jsontext.Value(text).IsValid(tree.Lenient...)
}

func hasLines(text string) bool { return strings.Contains(strings.TrimSpace(text), "\n") }

// file hashes a text in one piece if its secrets cannot be picked out, or if its many short values would make it far larger.
func (r *Redactor) file(text string, s setting, redact func(string, setting) string) string {
	const small, growth = 64 << 10, 3
	if holdsSecretWhole(text) {
		return r.hash(text)
	}
	s.named = false
	if redacted := redact(text, s); len(redacted) <= max(small, growth*len(text)) {
		return redacted
	}
	return r.hash(text)
}

var (
	// The start of a line of YAML, TOML, INI, properties or shell that sets a key.
	keyedLine = regexp.MustCompile(`^(?:export )?["']?([\w./-]+)["']?(?:[ \t]*=[ \t]*|:[ \t]+|:$)`)
	section   = regexp.MustCompile(`^\[\[?([\w.-]+)\]\]?$`)
	listMarks = regexp.MustCompile(`^[ \t]*(?:- +)*`)
)

// openKey is a key above a line that is indented further.
type openKey struct {
	indent int
	setting
	// block is set if the lines beneath are its value, and no keys of their own.
	block bool
}

// lines redacts a file of any format line by line, so that a diff shows which key changed. A line that sets no key is one value.
func (r *Redactor) lines(text string, s setting) string {
	open := []openKey{{indent: -1, setting: s}}
	var redacted strings.Builder
	namedSecret := false
	for line := range strings.Lines(text) {
		indent := len(listMarks.FindString(line))
		before, content, after := trim(line[indent:], " \t\r\n")
		for content != "" && open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1]
		key, start := keyOf(content)
		if parent.named = false; key == "" || parent.block && parent.secret {
			content = r.lineValue(content, parent.setting)
		} else {
			own, value := parent.under(key), content[start:]
			// In a list of names and values, the name is on the line before.
			own.secret, namedSecret = own.secret || namedSecret, credentialName(value) != noCredential
			open = append(open, openKey{indent, own, value != ""})
			content = content[:start] + r.lineValue(value, own)
		}
		redacted.WriteString(line[:indent] + before + content + after)
	}
	return redacted.String()
}

// keyOf returns the key that a line sets, if it is safe to show, and where the value begins.
func keyOf(line string) (key string, start int) {
	match := keyedLine.FindStringSubmatch(line)
	// What ends in = is more likely base64.
	if match == nil || !plainWords(match[1]) || strings.HasSuffix(match[0], "=") && strings.Trim(line[len(match[0]):], "=") == "" {
		return "", 0
	}
	return match[1], len(match[0])
}

func (r *Redactor) lineValue(text string, s setting) string {
	const longestPunctuation = 3
	heading := section.FindStringSubmatch(text)
	switch {
	case len(text) <= longestPunctuation && strings.Trim(text, "|>+-{}[](),;") == "",
		harmless(strings.Trim(text, `"'`), s),
		heading != nil && !s.named && !s.secret && plainWords(heading[1]):
		return text
	case s.secret:
		return r.hash(text)
	case s.readable():
		return r.Text(text)
	}
	return r.aroundTimes(text)
}

// jsonFile replaces values where they stand, so that a change of order or of layout still shows.
func (r *Redactor) jsonFile(text string, s setting) string {
	// places has the setting of the next value at each depth.
	places := []setting{s}
	decoder := tree.NewReader(strings.NewReader(text))
	var redacted []byte
	namedSecret := false
	for end := 0; ; {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return string(redacted) + text[end:]
		} else if err != nil {
			return r.hash(text)
		}
		raw, depth := text[end:decoder.InputOffset()], decoder.StackDepth()
		end += len(raw)
		container, read := decoder.StackIndex(depth)
		before := token.String()
		after := before
		switch kind := token.Kind(); {
		case kind == '{' || kind == '[':
			places = append(places[:depth], places[depth-1])
			places[depth].named = false
		case container == '{' && read%2 == 1:
			places[depth] = places[depth-1].under(before)
			if places[depth].secret = places[depth].secret || namedSecret && before == "value"; !plainWords(before) {
				after = r.hash(before)
			}
		case kind == '"' || kind == '0':
			after, namedSecret = r.value(before, places[depth]), credentialName(before) != noCredential
		}
		if after == before {
			redacted = append(redacted, raw...)
		} else {
			separator, _, _ := trim(raw, " \t\r\n,:")
			redacted, _ = jsontext.AppendQuote(append(redacted, separator...), after) // A decoded text is valid.
		}
	}
}
