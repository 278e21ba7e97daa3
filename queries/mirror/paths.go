package mirror

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/queries/catalogue"
)

// Beyond a path's first plain fields, GJSON and a change's paths are spelt differently.
var plainStart = regexp.MustCompile(`^(?:([\w-]+(?:\.[\w-]+)?)(?:\.|$))?`)

// pathsByKind holds prefixes of paths, under each kind as GroupKind spells it.
type pathsByKind map[string][]string

// add takes GJSON paths.
func (p pathsByKind) add(kind string, paths ...string) {
	prefixes := p[kind]
	for _, path := range paths {
		if prefix := plainStart.FindStringSubmatch(path)[1]; path != "" && !slices.Contains(prefixes, prefix) {
			prefixes = append(prefixes, prefix)
		}
	}
	p[kind] = prefixes
}

// param spells the prefixes as relevant.sql takes them.
func (p pathsByKind) param() (prefixes []string) {
	for groupKind, paths := range p {
		kind, _, _ := strings.Cut(groupKind, ".")
		for _, path := range paths {
			prefixes = append(prefixes, kind+" "+path)
		}
	}
	return prefixes
}

// comparedPaths gives what the catalogue reads of each kind that it names.
func comparedPaths(known *catalogue.Catalogue) pathsByKind {
	prefixes := pathsByKind{ManagedClusterKind: {"status.conditions", "spec.leaseDurationSeconds"}}
	for _, m := range known.Mirrors {
		prefixes.add(m.Kind, hubPaths(m)...)
		if m.Copy != nil {
			prefixes.add(m.Copy.Kind, m.Copy.Source, m.Copy.Hub, m.Copy.Lists)
		}
		if m.Status != nil {
			prefixes.add(m.Copy.Kind, m.Status.Copy)
		}
	}
	return prefixes
}

func hubPaths(m catalogue.Mirror) []string {
	paths, conditions := []string{m.Revision}, []catalogue.Values{m.When, m.Unless}
	for _, d := range m.Clusters {
		paths, conditions = slices.Concat(paths, pathsIn(d.Named), pathsIn(d.Address), []string{d.Each}), append(conditions, d.When)
		if m.Status != nil && d.Each == "" {
			paths = append(paths, m.Status.Hub)
		}
	}
	if m.Copy != nil {
		paths = slices.Concat(paths, pathsIn(m.Copy.Namespace), pathsIn(m.Copy.Named))
	}
	if m.Lists != nil {
		paths = append(paths, m.Lists.Path)
	}
	if m.Present != nil {
		paths, conditions = append(paths, m.Present.Only, m.Present.Except), append(conditions, m.Present.When)
	}
	if m.Removal != nil {
		paths, conditions = append(paths, m.Removal.KeepListed), append(conditions, m.Removal.KeepAll)
	}
	for _, values := range conditions {
		paths = slices.AppendSeq(paths, maps.Keys(values))
	}
	return paths
}

func pathsIn(template catalogue.Template) (paths []string) {
	template.Fill(func(path string) string {
		paths = append(paths, path)
		return ""
	})
	return paths
}
