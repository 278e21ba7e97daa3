package mirror

import (
	"maps"
	"regexp"
	"slices"

	"github.com/fleetline/fleetline/queries/catalogue"
)

// Beyond a path's first plain fields, GJSON and a change's paths are spelt differently.
var plainStart = regexp.MustCompile(`^(?:([\w-]+(?:\.[\w-]+)?)(?:\.|$))?`)

// comparedPaths gives, for each kind that the catalogue names, the prefixes of the paths that it reads.
func comparedPaths(known *catalogue.Catalogue) map[string][]string {
	prefixes := map[string][]string{ManagedClusterKind: {"status.conditions", "spec.leaseDurationSeconds"}}
	add := func(kind string, paths ...string) {
		all := prefixes[kind]
		for _, path := range paths {
			if path != "" {
				all = append(all, plainStart.FindStringSubmatch(path)[1])
			}
		}
		slices.Sort(all)
		prefixes[kind] = slices.Compact(all)
	}
	for _, m := range known.Mirrors {
		add(m.Kind, hubPaths(m)...)
		if m.Copy != nil {
			add(m.Copy.Kind, m.Copy.Source, m.Copy.Hub, m.Copy.Lists)
		}
		if m.Status != nil {
			add(m.Copy.Kind, m.Status.Copy)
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
		paths, conditions = append(paths, m.Present.Except), append(conditions, m.Present.When)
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
