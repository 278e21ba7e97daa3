package api

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
)

// BasePath is a flag that takes the prefix under which a proxy passes requests on.
type BasePath string

var (
	plainPath = regexp.MustCompile(`^(/\w[\w.~-]*)*$`)
	ownPath   = regexp.MustCompile(`^/(api|assets|healthz|readyz|metrics)(/|$)`)
)

// Set implements pflag.Value.
func (b *BasePath) Set(value string) error {
	value = strings.TrimSuffix("/"+strings.Trim(value, "/"), "/")
	switch {
	case !plainPath.MatchString(value):
		return errors.New("give a path of letters, digits, - and _, like /fleetline")
	case ownPath.MatchString(value):
		return errors.New("that path is one of Fleetline's own; choose another, like /fleetline")
	}
	*b = BasePath(value)
	return nil
}

func (b *BasePath) String() string { return string(*b) }

// Type implements pflag.Value.
func (*BasePath) Type() string { return "path" }

// Under serves next beneath the base path as well as at the root, where probes and commands look for it.
func Under(base BasePath, next http.Handler) http.Handler {
	if base == "" {
		return next
	}
	mux := http.NewServeMux()
	mux.Handle("/", next)
	mux.Handle(string(base)+"/", http.StripPrefix(string(base), next))
	return mux
}
