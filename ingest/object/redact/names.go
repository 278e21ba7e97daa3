package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/ingest/object/tree"
)

// nameClass is what the name of a field or a flag says of its value.
type nameClass uint8

const (
	noCredential nameClass = iota
	oneCredential
	// someCredentials is a plural such as tokens, which may also be a count of them.
	someCredentials
)

// These are all in lower case and without separators.
var (
	credentialSuffixes = strings.Fields(`password passwd passphrase passcode pass pwd pin token secret key psk dsn salt
		credential credentials creds auth authorization cookie dockerconfigjson connectionstring webhookurl`)
	// A credential's name may go on with its form, as passwordHash does.
	formSuffixes = strings.Fields("data value hash string base base64 b64")
	// Names that end as a credential's does, and hold a reference or something public.
	referenceSuffixes = strings.Fields(`bypass compass spin oauth
		topologykey labelkey annotationkey taintkey selectorkey configkey configmapkey valueskey passwordkey usernamekey
		publickey pubkey authorizedkey partitionkey sortkey cachekey idempotencykey
		pullsecret tlssecret certsecret certificatesecret casecret credentialssecret configsecret envsecret fromsecret`)
)

// Helm charts call a reference existingSecret, and its keys existingSecretTokenKey and the like.
var existingSecret = regexp.MustCompile(`(?i)existing[-_.]?secret`)

var credentialSuffixesByEnd = func() (byEnd [256][]string) {
	for _, suffix := range credentialSuffixes {
		byEnd[suffix[len(suffix)-1]] = append(byEnd[suffix[len(suffix)-1]], suffix)
	}
	return byEnd
}()

// credentialName goes by how a name ends, whatever its case and separators. It runs for every field, so it allocates nothing.
func credentialName(name string) nameClass {
	var room [24]byte
	start := len(room)
	for i := len(name) - 1; i >= 0 && start > 0; i-- {
		// A number at the end, as in password2, says nothing.
		if c := name[i] | ('a' - 'A'); c >= 'a' && c <= 'z' || start < len(room) && isDigit(name[i]) ||
			name[i] == '4' && strings.HasSuffix(name, "64") {
			start--
			room[start] = c
		}
	}
	class := classOf(string(room[start:]))
	if class != noCredential && existingSecret.MatchString(name) {
		return noCredential
	}
	return class
}

func classOf(folded string) nameClass {
	if endsAsCredential(folded) {
		return oneCredential
	}
	if singular, plural := strings.CutSuffix(folded, "s"); plural && endsAsCredential(singular) {
		return someCredentials
	}
	for _, form := range formSuffixes {
		if stem, found := strings.CutSuffix(folded, form); found && endsAsCredential(stem) {
			return oneCredential
		}
	}
	return noCredential
}

func endsAsCredential(folded string) bool {
	return folded != "" && endsWithAny(folded, credentialSuffixesByEnd[folded[len(folded)-1]]) && !endsWithAny(folded, referenceSuffixes)
}

func endsWithAny(text string, suffixes []string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

var proseSuffixes = strings.Fields("message messages note description reason error errors details summary")

// isProse reports whether a field is written for people to read.
func isProse(name string) bool { return endsWithAny(strings.ToLower(name), proseSuffixes) }

var (
	referenceFields     = strings.Fields("name namespace kind group apiGroup apiVersion uid type mode role path items audience valueFrom")
	referenceFieldWords = strings.Fields("Name Namespace Ref Refs File Path Mode Seconds")
)

// isReference reports whether a field beneath a credential's name says where the credential is kept, or how.
func isReference(holder tree.Map, key string) bool {
	return slices.Contains(referenceFields, key) || endsWithAny(key, referenceFieldWords) && !strings.HasPrefix(key, "user") ||
		key == "key" && holder["name"] != nil && plainWords(tree.String(holder, key))
}

// nameField returns the field that names the value in a list's item, such as a parameter or a JSON patch, or "".
func nameField(item tree.Map) string {
	for _, field := range []string{"name", "key", "path"} {
		if tree.String(item, field) != "" {
			return field
		}
	}
	return ""
}

var (
	wordsWithDigits = regexp.MustCompile(`(?i)s3|ec2|k[38]s|ipv[46]|oauth2|http[23]|x509|sha256|base64|log4j|i18n|(?:\b|_)v\d\b`)
	words           = regexp.MustCompile(`^[._/-]?[A-Za-z]{1,32}(?:[._/-]+[A-Za-z]{1,32})*$`)
)

// plainWords reports whether a text that stands where a key would is safe to show. Generated credentials have digits, or are long.
func plainWords(text string) bool {
	if strings.ContainsAny(text, "0123456789") {
		text = wordsWithDigits.ReplaceAllLiteralString(text, "x")
	}
	return words.MatchString(text)
}
