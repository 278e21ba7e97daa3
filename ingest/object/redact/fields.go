package redact

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

//go:embed fields.yaml
var fieldsYAML []byte

// treatment is a heading of fields.yaml.
type treatment string

const (
	asSettings    treatment = "settings"
	asFile        treatment = "files"
	asCommand     treatment = "commands"
	asEnvironment treatment = "environment"
	asCopy        treatment = "copies"
	asLabels      treatment = "labels"
	asSchema      treatment = "schemas"
)

type fieldRule struct {
	treatment   treatment
	kind, group string
	path        []string
}

// fieldRules goes by a path's last step.
var fieldRules = func() map[string][]fieldRule {
	var listed map[treatment][][]string
	if err := yaml.Unmarshal(fieldsYAML, &listed); err != nil {
		panic(err)
	}
	rules := map[string][]fieldRule{}
	for _, treatment := range slices.Sorted(maps.Keys(listed)) {
		for _, path := range listed[treatment] {
			rule, last := fieldRule{treatment: treatment, path: path}, path[len(path)-1]
			if unicode.IsUpper(rune(path[0][0])) {
				rule.kind, rule.group, _ = strings.Cut(path[0], ".")
				rule.path = path[1:]
			}
			rules[last] = append(rules[last], rule)
		}
	}
	return rules
}()

// step is one field on the way down from an object.
type step struct {
	holder tree.Map
	key    string
}

// treatmentOf returns "" for an ordinary field.
func treatmentOf(path []step) treatment {
	for _, rule := range fieldRules[path[len(path)-1].key] {
		end := path[max(0, len(path)-len(rule.path)):]
		if slices.EqualFunc(end, rule.path, func(s step, key string) bool { return s.key == key }) && rule.beginsIn(end[0].holder) {
			return rule.treatment
		}
	}
	return ""
}

func (r fieldRule) beginsIn(object tree.Map) bool {
	return r.kind == "" || strings.EqualFold(r.kind, tree.String(object, "kind")) &&
		(r.group == "" || r.group == record.GroupOf(tree.String(object, "apiVersion")))
}
