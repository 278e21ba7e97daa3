package redact

import (
	"regexp"
	"strings"
)

var (
	longFlag = regexp.MustCompile(`^--([A-Za-z][\w.-]{0,80})(?:=|$)`)
	// One dash may begin a name, or a letter with its value attached, as in mysql -pSECRET. -D is Java's.
	wordFlag  = regexp.MustCompile(`^-(?:([a-z][a-z._-]*|D[A-Za-z._-]+)=[^=]|([a-oq-z](?:[a-z]{1,4}|[a-z]+[._-][a-z._-]+))$)`)
	shortFlag = regexp.MustCompile(`^-[A-Za-z]`)
)

// command redacts a command line, and keeps the names of its flags.
func (w *walker) command(node any, s setting) any {
	arguments, isList := node.([]any)
	if !isList {
		return w.settings(node, s)
	}
	s.named = false
	// following is the setting of an argument that is no flag, which may be the value of the flag before.
	following := s
	for i, argument := range arguments {
		text, isText := argument.(string)
		flag, value, own := splitFlag(text, s)
		switch {
		case !isText:
			arguments[i] = w.settings(argument, following)
		case flag == "" || following.secret && !strings.HasPrefix(text, "--") && len(text) > len("-x"):
			arguments[i], own = w.argument(text, following), s
		default:
			arguments[i] = flag + w.value(value, own)
		}
		if following = s; flag != "" && !strings.Contains(text, "=") && (value == "" || credentialName(text) == oneCredential) {
			following = own
		}
	}
	return arguments
}

// splitFlag returns the part of an argument that names a flag, the rest, and the setting of that flag's value.
func splitFlag(argument string, s setting) (flag, value string, own setting) {
	if !strings.HasPrefix(argument, "-") {
		return "", argument, s
	}
	if match := longFlag.FindStringSubmatch(argument); match != nil {
		return match[0], argument[len(match[0]):], s.under(match[1])
	}
	if match := wordFlag.FindStringSubmatch(argument); match != nil {
		_, value, _ = strings.Cut(argument, "=")
		return strings.TrimSuffix(argument, value), value, s.under(match[1] + match[2])
	}
	switch {
	case argument == "-" || argument == "--":
		return argument, "", s
	case !shortFlag.MatchString(argument):
		return "", argument, s
	}
	flag, value = argument[:2], argument[2:]
	own = s.under(flag[1:])
	own.named = false
	own.secret = own.secret || value != "" && flag == "-p"
	return flag, value, own
}

// argument keeps the name in NAME=value, as `env` and `helm --set` take it.
func (w *walker) argument(text string, s setting) string {
	if key, start := keyOf(text); key != "" && !s.secret && !hasLines(text) && strings.ContainsAny(key, "._") {
		return text[:start] + w.value(text[start:], s.under(key))
	}
	return w.value(text, s)
}
