package adhoc

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/schema/store"
)

// MaxParamBytes is the longest value of a parameter.
const MaxParamBytes = 32 << 10

var placeholder = regexp.MustCompile(`\{(\w+):([^}]*)\}`)

// declared returns the type of each parameter of a formatted query.
func declared(formatted string) map[string]string {
	unquoted := token.ReplaceAllStringFunc(formatted, func(word string) string {
		if word[0] == '\'' || word[0] == '`' {
			return "''"
		}
		return word
	})
	types := map[string]string{}
	for _, match := range placeholder.FindAllStringSubmatch(unquoted, -1) {
		if !isIdentifier(types[match[1]]) {
			types[match[1]] = match[2]
		}
	}
	return types
}

func isIdentifier(paramType string) bool {
	return strings.Contains(strings.ToLower(paramType), "identifier")
}

// bind pairs a query's parameters with their values. One too many is an error too, since it may be a mistyped filter.
func bind(formatted string, request Request) (store.Params, error) {
	types, params := declared(formatted), store.Params{}
	names := slices.Sorted(maps.Keys(types))
	for _, name := range slices.Sorted(maps.Keys(request.Params)) {
		if types[name] == "" {
			return nil, &Failed{Message: fmt.Sprintf("it has no parameter %q; it takes %s",
				name, cmp.Or(strings.Join(names, ", "), "none"))}
		}
	}
	for _, name := range names {
		text, given := request.Params[name]
		switch {
		case isIdentifier(types[name]):
			return nil, refuse("the parameter %s would name a table or a column; a parameter may only be a value", name)
		case !given:
			return nil, &Failed{Message: fmt.Sprintf("the parameter %s has no value", name)}
		case len(text) > MaxParamBytes:
			return nil, refuse("the parameter %s is longer than %d KiB", name, MaxParamBytes>>10)
		case request.ParseTime != nil && strings.HasPrefix(types[name], "DateTime"):
			t, err := request.ParseTime(text)
			if err != nil {
				return nil, &Failed{Message: fmt.Sprintf("the parameter %s is %q; %s", name, text, err)}
			}
			// Seconds since 1970 mean the same in every time zone.
			if text = fmt.Sprintf("%010d", t.Unix()); strings.HasPrefix(types[name], "DateTime64") {
				text += fmt.Sprintf(".%06d", t.Nanosecond()/1000)
			}
		}
		params[name] = text
	}
	return params, nil
}
