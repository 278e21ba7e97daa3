package redact

import (
	"regexp"
	"slices"
	"strings"
)

// textRule finds a credential inside text. It replaces the group `value`, unless a group `name` is no credential's name.
// A pattern without groups replaces the whole text.
type textRule struct {
	// The pattern runs only on text that has one of the hints, in any case; without hints, on text that has a credential's name.
	hints   []string
	pattern *regexp.Regexp
}

func rule(hints, pattern string) textRule {
	return textRule{strings.Split(hints, ","), regexp.MustCompile(pattern)}
}

// namedRule is for a pattern with credentialWord.
func namedRule(pattern string) textRule { return textRule{pattern: regexp.MustCompile(pattern)} }

const (
	quote     = `[\\"']*`
	generated = `(?:[A-Z\d][[:alnum:]]{19}|[[:xdigit:]]{20}|[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-)`
	urlPath   = `[^\s"'<>]`
)

var credentialWord = `(?P<name>[\w.-]*(?i:` + strings.Join(credentialSuffixes, "[-_]?|") + `|connection_string|webhook_url)` +
	`(?i:[-_]?(?:` + strings.Join(formSuffixes, "|") + `))?\d?)`

// wholeRules are for texts whose secret values cannot be picked out safely.
var wholeRules = []textRule{
	rule("private key", `-----BEGIN [A-Z ]*PRIVATE KEY`),
	rule("secret", `(?s)\bkind`+quote+`:\s*`+quote+`Secret\b.*(?:\bdata|stringData)`+quote+`:|`+
		`(?:\bdata|stringData)`+quote+`:.*\bkind`+quote+`:\s*`+quote+`Secret\b`),
}

var textRules = append(slices.Clone(wholeRules),
	// gzip in base64, as Helm stores a release with its values.
	rule("h4si", `^H4sI`),

	// What errors quote of a manifest or a command, up to where the quote must have ended.
	rule("applying patch", `applying patch:\s*(?P<value>\{.*\})`),
	rule(" value: ", `(?:Invalid|Unsupported|Duplicate) value: (?P<value>"?[\w.&*]*[\[{].*\b(?i:args|command|env|data|values?)`+
		quote+`:.*[}\]]"?)`),
	rule("may not change", `(?s)may not change fields [^\n]*\n(?P<value>.*)`),
	rule("lifecycle hook", `(?s)lifecycle hook \(\[(?P<value>.*)\]\) for `),
	rule("command ", `(?s)\bcommand ['"](?P<value>.*?)['"] (?:exited|timed out)`),
	rule(`args,command`, `(?:args|command)\\?":\s*\[(?P<value>\\?".*")\s*\]`),
	rule("configmap", `(?s)\b(?:binaryData|data)`+quote+`:\s*(?P<value>.*)\bkind`+quote+`:\s*`+quote+`ConfigMap\b`),
	rule("configmap", `(?s)\bkind`+quote+`:\s*`+quote+`ConfigMap\b.*?\b(?:binaryData|data)`+quote+`:\s*(?P<value>.*)`),
	rule("env", `(?s)\benv`+quote+`:.*?\bvalue`+quote+`:\s*(?P<value>.*)`),
	namedRule(`(?s)`+credentialWord+`["']?:[ \t]*[|>][-+]?\r?\n(?P<value>.*)`),

	// A URL's user info, but not the name before an image's digest.
	rule("://", `://(?:[^/\s"']+@sha256:|(?P<value>[^/\s"']+)@)`),
	rule("@tcp,@unix", `[\w.-]+:(?P<value>\S+)@(?:tcp|unix)\(`),
	rule("data:", `\bdata:[\w/+.-]*(?:;[\w=-]+)*,(?P<value>[^\s"']+)`),
	// Signed URLs.
	rule("sig,key=,code=,hmac=", `(?i)[?&;](?:sig|[\w-]*signature|key|code|hmac)=(?P<value>[^\s&"']+)`),
	// Webhooks, whose path is the credential: those of well-known services, and any with a generated part.
	rule("hook,telegram,pagerduty,hc-ping,nosnch",
		`(?i)(?:hooks\.(?:slack|zapier)\.com|\.webhook\.office\.com|outlook\.office\.com/webhook|discord(?:app)?\.com/api/webhooks|`+
			`api\.telegram\.org|events\.pagerduty\.com/integration|hc-ping\.com|nosnch\.in)/(?P<value>`+urlPath+`+)`),
	rule("hook", `://`+urlPath+`*?(?i:hook)`+urlPath+`*?/(?P<value>[\w-]*`+generated+urlPath+`*)`),

	rule("eyj", `\b(?P<value>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`),
	rule("bearer ,basic ,token ", `\b(?:Bearer|Authorization: (?:Basic|[Tt]oken)) (?P<value>(?:`+Prefix+`)?[\w.~+/=-]{8,})`),
	tokenRule(`\w{20,}`, "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ npm_ hf_ shpat_ dop_v1_ glsa_ glc_"),
	tokenRule(`\w{12,}`, "sk_live_ sk_test_ rk_live_ rk_test_ whsec_"),
	tokenRule(`[\w.-]{20,}`, "AIza ya29. hvs. SG. dckr_pat_ pypi-AgE sha256~ AGE-SECRET-KEY-"),
	// These could begin an object's name, which has no capitals.
	tokenRule(`[\w-]*[A-Z][\w.-]{10,}`, "glpat- glrt- gldt- xoxa- xoxb- xoxp- xoxr- xoxs- xapp- tskey- sk-"),
	tokenRule(`[A-Z0-9]{16}\b`, "AKIA ASIA"),

	namedRule(credentialWord+`=(?P<value>"[^"]*"|'[^']*'|[^\s&]+)`),
	namedRule(credentialWord+`\\?"\s*:\s*\\?"(?P<value>(?:[^"\\]|\\.)+)"`),
	namedRule(credentialWord+`["']\s*:[ \t]*(?P<value>'[^']+'|\d+)`),
	namedRule(`(?m)^[ \t-]*`+credentialWord+`(?:[ \t]*[:=][ \t]+|[ \t]+=)(?P<value>\S[^\r\n]*)`),
	namedRule(`(?:^|\s)--`+credentialWord+` +(?P<value>"[^"]*"|'[^']*'|[^\s-]\S*)`),
	namedRule(`<`+credentialWord+`>(?P<value>[^<]+)</`),
	namedRule(`(?:key|name)="`+credentialWord+`"\s+value="(?P<value>[^"]+)"`),
	namedRule(`\b(?:requirepass|masterauth) +(?P<value>\S+)`),
	rule(" -u ,--user", ` (?:-u|--user)[ =]["']?[^\s:]+:(?P<value>[^\s"']+)`),
	rule("mysql,mariadb", `\b(?:mysql|mariadb)\w* (?:.* )?-p(?P<value>\S+)`),
)

// tokenRule finds the tokens that services issue with a prefix of their own.
func tokenRule(rest, prefixes string) textRule {
	alternatives := strings.ReplaceAll(regexp.QuoteMeta(prefixes), " ", "|")
	return rule(strings.ReplaceAll(strings.ToLower(prefixes), " ", ","), `\b(?P<value>(?:`+alternatives+`)`+rest+`)`)
}
