package redact

import (
	"strings"

	"github.com/fleetline/fleetline/ingest/object/tree"
)

// labels spares values whatever their keys, since objects are joined on them.
func (w *walker) labels(node any) any {
	labels, isMap := node.(tree.Map)
	if !isMap {
		return w.walk(node)
	}
	for key, value := range labels {
		if tree.IsScalar(value) {
			labels[key] = w.walk(value)
		} else {
			w.object(tree.Map{key: value})
		}
	}
	return labels
}

// defaults goes through the schema of a property, whose descriptions and patterns stay.
func (w *walker) defaults(schema any, property string) {
	fields, _ := schema.(tree.Map)
	if fields["default"] != nil {
		example := tree.Map{property: fields["default"]}
		w.object(example)
		fields["default"] = example[property]
	}
	for name, child := range tree.Get[tree.Map](fields, "properties") {
		w.defaults(child, name)
	}
	if fields["items"] != nil {
		w.defaults(fields["items"], property)
	}
}

// environment hashes literal values, and keeps names and references.
func (w *walker) environment(node any) any {
	switch variables := node.(type) {
	case []any:
		for i, item := range variables {
			if text, ok := item.(string); ok && strings.Contains(text, "=") {
				name, value, _ := strings.Cut(text, "=")
				variables[i] = name + "=" + w.hash(value)
			} else {
				variables[i] = w.variable(item)
			}
		}
		return variables
	case tree.Map:
		for name, value := range variables {
			if tree.IsScalar(value) {
				variables[name] = w.hashAll(value)
			} else {
				variables[name] = w.variable(value)
			}
		}
		return variables
	}
	return w.walk(node)
}

func (w *walker) variable(node any) any {
	variable, _ := node.(tree.Map)
	if variable["value"] == nil {
		return w.walk(node)
	}
	variable["value"] = w.hashAll(variable["value"])
	return variable
}
