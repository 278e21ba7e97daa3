package redact

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/fleetline/fleetline/ingest/object/tree"
)

// walker goes through the fields of one object that are not free-form, and hands the others on.
type walker struct {
	*Redactor
	path []step
	// Most keys and texts stood in an object just before, where no rule applied to them.
	plainKeys, plainTexts recent
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

// recent is a set of strings that forgets one whenever another takes its slot.
type recent [1024]string

func (r *recent) slot(text string) *string { return &r[xxhash.Sum64String(text)%uint64(len(r))] }

func (w *walker) object(object tree.Map) {
	isSecret := object["kind"] == "Secret"
	if isSecret {
		w.secret(object)
	}
	for key, child := range object {
		if isSecret && isSecretData(key) {
			continue
		}
		w.path = append(w.path, step{object, key})
		// Maps and lists are changed in place, and few values are changed at all.
		if redacted := w.field(object, key, child); tree.IsScalar(child) && redacted != child {
			object[key] = redacted
		}
		w.path = w.path[:len(w.path)-1]
	}
}

// field returns the new value of the field at the end of the path.
func (w *walker) field(holder tree.Map, key string, node any) any {
	switch key {
	case "managedFields":
		// The server writes these, and they hold field names only.
		if tree.String(holder, "uid") != "" {
			return node
		}
	case "statusFeedback":
		return w.feedback(node, tree.String(holder, "resourceMeta", "kind"))
	case "value":
		if treatmentOf(w.path) == "" {
			return w.namedValue(holder, node)
		}
	}
	if known := w.plainKeys.slot(key); *known == key || fieldRules[key] == nil && credentialName(key) == noCredential {
		*known = key
		return w.walk(node)
	}
	switch treatmentOf(w.path) {
	case asSettings:
		return w.settings(node, w.setting())
	case asCommand:
		return w.command(node, w.setting())
	case asEnvironment:
		return w.environment(node)
	case asCopy:
		return w.hashAll(node)
	case asLabels:
		return w.labels(node)
	case asSchema:
		w.defaults(node, "")
		return node
	case asFile:
		if text, isText := node.(string); isText {
			return w.value(text, w.setting())
		}
	}
	return w.byName(holder, key, node)
}

func (w *walker) byName(holder tree.Map, key string, node any) any {
	switch named := credentialName(key); {
	case named == noCredential, key == "key" && w.selectsAKey(holder), node == "true", node == "false":
	case named == oneCredential && tree.IsScalar(node):
		return w.hashAll(node)
	case tree.Get[tree.Map](node) == nil || w.path[0].key != "status":
		// A status has maps by the names of clusters and objects, which can end in anything.
		s := w.setting().under(key)
		s.sparesReferences = true
		return w.settings(node, s)
	}
	return w.walk(node)
}

// namedValue goes by the name beside a field that is called value.
func (w *walker) namedValue(holder tree.Map, node any) any {
	switch name := tree.String(holder, nameField(holder)); {
	case holder["operator"] != nil || holder["effect"] != nil:
		// A toleration or a taint.
	case holder["op"] != nil:
		// A JSON patch can set anything.
		return w.settings(node, w.setting().under(name))
	case credentialName(name) != noCredential:
		return w.hashAll(node)
	}
	return w.walk(node)
}

// feedback is what a ManifestWork's status reports of an object: any field, under a name of its author's choice.
func (w *walker) feedback(node any, kind string) any {
	for _, item := range tree.Get[[]any](node, "values") {
		value, name := tree.Get[tree.Map](item, "fieldValue"), tree.String(item, "name")
		if kind == "Secret" || credentialName(name) == oneCredential {
			w.hashAll(value)
		} else if kind == "ConfigMap" {
			w.settings(value, w.setting().under(name))
		}
	}
	return w.walk(node)
}

// selectsAKey tells the key of a label, a taint or a Secret from a key that unlocks something.
func (w *walker) selectsAKey(holder tree.Map) bool {
	parent := w.parentKey()
	hasAny := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return holder[key] != nil })
	}
	return strings.HasSuffix(parent, "Ref") || parent == "tolerations" || parent == "items" || hasAny("operator", "effect") ||
		hasAny("name", "path", "value", "values") && plainWords(tree.String(holder, "key"))
}

func (w *walker) parentKey() string {
	if len(w.path) < 2 {
		return ""
	}
	return w.path[len(w.path)-2].key
}

func (w *walker) walk(node any) any {
	switch value := node.(type) {
	case tree.Map:
		w.object(value)
	case []any:
		afterFlag := false
		for i, child := range value {
			text, _ := child.(string)
			isFlag := strings.HasPrefix(text, "-")
			if afterFlag && text != "" && !isFlag {
				value[i] = w.hash(text)
			} else {
				value[i] = w.walk(child)
			}
			afterFlag = isFlag && !strings.Contains(text, "=") && credentialName(text) != noCredential
		}
	case string:
		if redacted := w.text(value); redacted != value {
			return redacted
		}
	}
	return node
}

// text tells embedded files from prose and names.
func (w *walker) text(text string) string {
	const longestRemembered = 512
	known := w.plainTexts.slot(text)
	if *known == text {
		return text
	}
	switch inJSON := isJSON(text); {
	case !inJSON && !hasLines(text):
		redacted := w.Text(text)
		if redacted == text && len(text) <= longestRemembered {
			*known = text
		}
		return redacted
	case isProse(w.path[len(w.path)-1].key):
		return w.Text(text)
	case inJSON && w.parentKey() == "annotations":
		return w.annotationInJSON(text)
	}
	return w.value(text, w.setting())
}

// annotationInJSON applies the rules for fields, since controllers keep both their state and copies of specs there.
func (w *walker) annotationInJSON(text string) string {
	wrapped, err := tree.Decode([]byte(`{"":` + text + "}"))
	if err != nil {
		return w.hash(text)
	}
	before, _ := tree.Encode(wrapped[""]) // It came from JSON.
	w.walk(wrapped[""])
	if after, _ := tree.Encode(wrapped[""]); !bytes.Equal(before, after) {
		return string(after)
	}
	return text
}
