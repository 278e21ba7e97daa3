package redact

import (
	"regexp"
	"slices"
	"strings"
)

var credentialSuffixes = []string{
	"password", "passwd", "passphrase", "token", "apikey", "clientsecret", "secretkey", "accesskey",
	"privatekey", "clientkeydata", "authorization", "dockerconfigjson", "connectionstring",
}

var separators = strings.NewReplacer("-", "", "_", "", ".", "")

// credentialEndings holds the bytes that such a name can end in, which rules most names out at once.
var credentialEndings = func() string {
	endings := "-_."
	for _, suffix := range credentialSuffixes {
		endings += suffix[len(suffix)-1:]
	}
	return endings + strings.ToUpper(endings)
}()

// credentialKey reports whether a field or flag of this name holds a credential.
func credentialKey(key string) bool {
	if key == "" || !strings.Contains(credentialEndings, key[len(key)-1:]) {
		return false
	}
	folded := strings.ToLower(separators.Replace(key))
	return slices.ContainsFunc(credentialSuffixes, func(suffix string) bool { return strings.HasSuffix(folded, suffix) })
}

const credentialWord = `(?:pass(?:word|wd|phrase)|token|(?:api|secret|access|private)[-_]?key|client[-_]?secret|client-key-data)`

// textRule finds a credential inside text. A pattern with a group replaces
// that group, where it takes part; one without replaces the whole text.
type textRule struct {
	// The pattern runs only on text that has one of the hints, in lower case.
	hints   []string
	pattern *regexp.Regexp
}

var credentialHints = []string{"passw", "passph", "token", "secret", "apikey", "api-key", "api_key", "access", "private", "client-key"}

var textRules = []textRule{
	{[]string{"private key"}, regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY`)},
	// A manifest kept as text, whose values cannot be picked out safely.
	{[]string{"secret"}, regexp.MustCompile(`(?s)\bkind[\\"']*:\s*[\\"']*Secret\b.*(?:\bdata|stringData)[\\"']*:|(?:\bdata|stringData)[\\"']*:.*\bkind[\\"']*:\s*[\\"']*Secret\b`)},
	{[]string{"env"}, regexp.MustCompile(`(?s)\benv[\\"']*:.*\bvalue[\\"']*:`)},
	{credentialHints, regexp.MustCompile(`(?im)` + credentialWord + `["']?:[ \t]*[|>][-+]?\r?$`)},
	// gzip in base64, as Helm stores a release with its values.
	{[]string{"h4si"}, regexp.MustCompile(`^H4sI`)},

	// A URL's user info, but not the name before an image's digest.
	{[]string{"://"}, regexp.MustCompile(`://(?:[^/\s"']+@sha256:|([^/\s"']+)@)`)},
	{[]string{"eyj"}, regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)},
	{[]string{"bearer ", "basic "}, regexp.MustCompile(`\b(?:Bearer|Authorization: Basic) ([\w.~+/=-]{8,})`)},
	{credentialHints, regexp.MustCompile(`(?i)` + credentialWord + `=("[^"]*"|'[^']*'|[^\s&]+)`)},
	{credentialHints, regexp.MustCompile(`(?i)` + credentialWord + `\\?"\s*:\s*\\?"((?:[^"\\]|\\.)+)"`)},
	{credentialHints, regexp.MustCompile(`(?i)` + credentialWord + `["']\s*:[ \t]*('[^']+'|\d+)`)},
	{credentialHints, regexp.MustCompile(`(?im)^[ \t-]*[\w.-]*` + credentialWord + `(?:[ \t]*[:=][ \t]+|[ \t]+=)(\S[^\r\n]*)`)},
}

var hintsByInitial = func() (hints [256][]string) {
	for _, rule := range textRules {
		for _, hint := range rule.hints {
			if !slices.Contains(hints[hint[0]], hint) {
				hints[hint[0]] = append(hints[hint[0]], hint)
			}
		}
	}
	return hints
}()

// hasAnyHint rules most texts out in one pass.
func hasAnyHint(lower string) bool {
	for i := range len(lower) - 1 {
		for _, hint := range hintsByInitial[lower[i]] {
			if lower[i+1] == hint[1] && strings.HasPrefix(lower[i:], hint) {
				return true
			}
		}
	}
	return false
}

// Text replaces the credentials within a text.
func (r *Redactor) Text(text string) string {
	const shortestMatch = 7
	// Every rule but those for a JWT and for gzip needs one of these, and names and paths have none.
	if len(text) < shortestMatch || !strings.ContainsAny(text, ":= ") && !strings.Contains(text, "eyJ") && !strings.HasPrefix(text, "H4sI") {
		return text
	}
	lower := strings.ToLower(text)
	if !hasAnyHint(lower) {
		return text
	}
	for _, rule := range textRules {
		if !slices.ContainsFunc(rule.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		if rule.pattern.NumSubexp() == 0 {
			if rule.pattern.MatchString(text) {
				return r.hash(text)
			}
			continue
		}
		var kept strings.Builder
		end := 0
		for _, match := range rule.pattern.FindAllStringSubmatchIndex(text, -1) {
			if match[2] < 0 {
				continue
			}
			kept.WriteString(text[end:match[2]])
			kept.WriteString(r.hash(text[match[2]:match[3]]))
			end = match[3]
		}
		text = kept.String() + text[end:]
	}
	return text
}

// A failure's message quotes what was wrong with a field, or the whole of a patch.
var quotedValue = regexp.MustCompile(`(?s)(?:(?:Invalid|Unsupported|Duplicate) value: |error found in #|cannot be handled as |denied the request: |may not change fields )(.+)`)

// Failure redacts the message with which a write to a kind was refused.
func (r *Redactor) Failure(kind, message string) string {
	match := quotedValue.FindStringSubmatchIndex(message)
	// A webhook's reasons are worth keeping, unless it was shown a Secret.
	if match == nil || kind != "Secret" && strings.HasPrefix(message[match[0]:], "denied") {
		return r.Text(message)
	}
	return r.Text(message[:match[2]]) + r.hash(message[match[2]:])
}
