package redact

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"
)

// hint leads to the textRules whose bits it has.
type hint struct {
	text  string
	rules uint64
}

// pair numbers two bytes, so that both cases of a letter are alike.
func pair(text string) int { return int(text[0]&0x1f)<<5 | int(text[1]&0x1f) }

var hintsByPair = func() (hints [1 << 10][]hint) {
	for i, rule := range textRules {
		for _, text := range rule.hints {
			alike := &hints[pair(text)]
			at := slices.IndexFunc(*alike, func(h hint) bool { return h.text == text })
			if at < 0 {
				at, *alike = len(*alike), append(*alike, hint{text: text})
			}
			(*alike)[at].rules |= 1 << i
		}
	}
	return hints
}()

// hintedRules rules most texts out in one pass.
func hintedRules(text string) (rules uint64) {
	for i := range len(text) - 1 {
		for _, h := range hintsByPair[pair(text[i:])] {
			if len(text)-i >= len(h.text) && strings.EqualFold(text[i:i+len(h.text)], h.text) {
				rules |= h.rules
			}
		}
	}
	return rules
}

func holdsSecretWhole(text string) bool {
	hinted := hintedRules(text)
	for i, rule := range wholeRules {
		if hinted&(1<<i) != 0 && rule.pattern.MatchString(text) {
			return true
		}
	}
	return false
}

// Text replaces the credentials that patterns find within a text.
func (r *Redactor) Text(text string) string {
	const shortestMatch = 5
	// Every rule needs a separator, a capital or an underscore, and most names and paths have none.
	if len(text) < shortestMatch || !strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' || c >= ':' && c <= '_' }) {
		return text
	}
	if r.hidesInBase64(text) {
		return r.hash(text)
	}
	hinted, named := hintedRules(text), hasCredentialName(text)
	for i := 0; i < len(textRules) && (named || hinted != 0); i++ {
		if hinted&(1<<i) != 0 || named && textRules[i].hints == nil {
			text = r.replace(textRules[i], text)
		}
	}
	return text
}

// hasCredentialName looks at each word that a value could follow.
func hasCredentialName(text string) bool {
	start := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c|('a'-'A') >= 'a' && c|('a'-'A') <= 'z', isDigit(c), c == '_', c == '.', c == '-':
		case i > start && c != '/' && namesCredentialInText(text[start:i]):
			return true
		default:
			start = i + 1
		}
	}
	return false
}

func (r *Redactor) hidesInBase64(text string) bool {
	const shortest = 16
	if len(text) < shortest || len(text)%4 != 0 || strings.ContainsAny(text, "-.: ") {
		return false
	}
	decoded, err := base64.StdEncoding.DecodeString(text)
	return err == nil && utf8.Valid(decoded) && r.Text(string(decoded)) != string(decoded)
}

func (r *Redactor) replace(rule textRule, text string) string {
	name, value := 2*rule.pattern.SubexpIndex("name"), 2*rule.pattern.SubexpIndex("value")
	var kept strings.Builder
	end := 0
	for _, match := range rule.pattern.FindAllStringSubmatchIndex(text, -1) {
		if value < 0 {
			return r.hash(text)
		}
		if match[value] < 0 || name > 0 && !namesCredentialInText(text[match[name]:match[name+1]]) {
			continue
		}
		kept.WriteString(text[end:match[value]] + r.hash(text[match[value]:match[value+1]]))
		end = match[value+1]
	}
	return kept.String() + text[end:]
}

// In a message, a bare key is that of a label, a taint or a work queue.
func namesCredentialInText(name string) bool {
	return credentialName(name) == oneCredential && !strings.EqualFold(name, "key")
}
