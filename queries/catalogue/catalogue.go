// Package catalogue holds what Fleetline knows of normal behaviour, as data.
package catalogue

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/fleetline/fleetline/schema/record"
)

//go:embed normal.yaml
var source string

// Version changes whenever the catalogue does.
func Version() string { return record.Digest(source) }

type rule struct {
	Kind, Name, Owner, Path pattern
}

type pattern struct{ *regexp.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.Regexp, err = regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(string(text)), `\*`, ".*") + "$")
	return err
}

func (p pattern) matches(text string) bool { return p.Regexp == nil || p.MatchString(text) }

func (r rule) covers(object record.Ref, owners []record.Owner) bool {
	return r.Kind.matches(object.GroupKind()) && r.Name.matches(object.Name) &&
		(r.Owner.Regexp == nil || slices.ContainsFunc(owners, func(o record.Owner) bool { return r.Owner.matches(record.GroupKind(o.Group, o.Kind)) }))
}

var normal = func() (rules struct{ Heartbeats, ReusedNames, CleanupWork []rule }) {
	if err := yaml.UnmarshalStrict([]byte(source), &rules); err != nil {
		panic(err)
	}
	return rules
}()

// OnlyHeartbeats reports whether every meaningless write to a kind is a heartbeat.
func OnlyHeartbeats(groupKind string) bool {
	return slices.ContainsFunc(normal.Heartbeats, func(r rule) bool {
		return r.Kind.matches(groupKind) && r.Name.Regexp == nil && r.Path.Regexp == nil
	})
}

// Heartbeat reports whether a meaningless write to these paths is by design.
func Heartbeat(object record.Ref, paths []string) bool {
	return slices.ContainsFunc(normal.Heartbeats, func(r rule) bool {
		return r.covers(object, nil) && !slices.ContainsFunc(paths, func(path string) bool { return !r.Path.matches(path) })
	})
}

// ReusesName reports whether an object is meant to come back under its name.
func ReusesName(object record.Ref, owners []record.Owner) bool {
	return slices.ContainsFunc(normal.ReusedNames, func(r rule) bool { return r.covers(object, owners) })
}

// CleansUp reports whether an object is normally created during its owner's deletion.
func CleansUp(object record.Ref, owners []record.Owner) bool {
	return slices.ContainsFunc(normal.CleanupWork, func(r rule) bool { return r.covers(object, owners) })
}
