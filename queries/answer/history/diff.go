package history

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"

	"github.com/fleetline/fleetline/queries/evidence/chain"
	"github.com/fleetline/fleetline/schema/record"
)

// differ shows versions, in order, each against the last live one before it.
type differ struct {
	chains   *chain.Set
	base     chain.ID
	baseText string
}

// show fills in a version's Object, Diff or Problem.
func (d *differ) show(id chain.ID, version *Version) {
	if id.Key != d.base.Key {
		d.base = chain.ID{}
	}
	if repeatsOlder(id, d.base) {
		return
	}
	object, text, err := spell(d.chains, id)
	switch {
	case err != nil:
		version.Problem, d.base = err.Error(), chain.ID{}
		return
	case d.base.ResourceVersion == "":
		version.Object = object
	default:
		version.DiffFrom = d.base.ResourceVersion
		version.Diff = udiff.Unified("version "+version.DiffFrom, "version "+id.ResourceVersion, d.baseText, text)
	}
	if !id.Deleted {
		d.base, d.baseText = id, text
	}
}

// repeatsOlder finds a deletion noticed late, which repeats the last version that its source knew. A diff to that would invent a rollback.
func repeatsOlder(id, base chain.ID) bool {
	order, numeric := record.CompareResourceVersions(id.ResourceVersion, base.ResourceVersion)
	return id.Deleted && numeric && order < 0
}

func spell(chains *chain.Set, id chain.ID) (object json.RawMessage, text string, err error) {
	if object, err = chains.Whole(id); err == nil {
		text, err = comparableYAML(object)
	}
	return object, text, err
}

// comparableYAML leaves out the bookkeeping that changes with every write.
func comparableYAML(object json.RawMessage) (string, error) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.UseNumber()
	var tree map[string]any
	if err := decoder.Decode(&tree); err != nil {
		return "", err
	}
	if metadata, ok := tree["metadata"].(map[string]any); ok {
		delete(metadata, "managedFields")
		delete(metadata, "resourceVersion")
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(withExactNumbers(tree)); err != nil {
		return "", err
	}
	err := encoder.Close()
	return text.String(), err
}

// withExactNumbers makes the encoder write each number's own digits.
func withExactNumbers(node any) any {
	switch node := node.(type) {
	case json.Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: node.String()}
	case map[string]any:
		for key, value := range node {
			node[key] = withExactNumbers(value)
		}
	case []any:
		for i, value := range node {
			node[i] = withExactNumbers(value)
		}
	}
	return node
}
