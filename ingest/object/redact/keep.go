package redact

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/match"

	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// Keep opts free-form values back in. In each part, * stands for any text.
type Keep struct{ Kind, Namespace, Key string }

// ParseKeep reads KIND/NAMESPACE/KEY.
func ParseKeep(text string) (Keep, error) {
	parts := strings.SplitN(strings.TrimSpace(text), "/", 3)
	if len(parts) < 3 || slices.Contains(parts, "") {
		return Keep{}, errors.New("write it as KIND/NAMESPACE/KEY, such as configmaps/shop/LOG_FORMAT or '*/shop/args'")
	}
	keep := Keep{strings.ToLower(parts[0]), strings.ToLower(parts[1]), strings.TrimLeft(parts[2], "-")}
	if kind, known := record.CommonKindNamed(keep.Kind); known {
		keep.Kind = strings.ToLower(kind.Kind)
	}
	if keep.Kind == "secret" {
		return Keep{}, errors.New("the values of Secrets are never recorded")
	}
	return keep, nil
}

func (k Keep) String() string { return k.Kind + "/" + k.Namespace + "/" + k.Key }

func (k Keep) covers(object tree.Map) bool {
	kind, group := tree.String(object, "kind"), record.GroupOf(tree.String(object, "apiVersion"))
	return kind != "" && object["metadata"] != nil && match.Match(tree.String(object, "metadata", "namespace"), k.Namespace) &&
		slices.ContainsFunc([]string{strings.ToLower(kind), record.UsualPlural(kind)}, func(name string) bool {
			return match.Match(name, k.Kind) || match.Match(name+"."+group, k.Kind)
		})
}

// KeepList is the value of --keep-values.
type KeepList []Keep

// Set adds rules that are separated by commas.
func (l *KeepList) Set(text string) error {
	for rule := range strings.SplitSeq(text, ",") {
		keep, err := ParseKeep(rule)
		if err != nil {
			return err
		}
		*l = append(*l, keep)
	}
	return nil
}

func (l *KeepList) String() string {
	rules := make([]string, len(*l))
	for i, keep := range *l {
		rules[i] = keep.String()
	}
	return strings.Join(rules, ",")
}

// Type names the value in a command's help.
func (*KeepList) Type() string { return "KIND/NAMESPACE/KEY" }

// at returns the opt-in of a free-form field. A rule may name the recorded object, or one that is embedded in it.
func (l KeepList) at(path []step) (o optIn) {
	for _, keep := range l {
		if slices.ContainsFunc(path, func(s step) bool { return keep.covers(s.holder) }) {
			o.patterns = append(o.patterns, keep.Key)
			o.kept = o.kept || len(path) > 0 && match.Match(path[len(path)-1].key, keep.Key)
		}
	}
	return o
}

// optIn follows the keys beneath a free-form field until a rule fits.
type optIn struct {
	patterns []string
	// key is the keys so far, joined with dots.
	key  string
	kept bool
}

func (o optIn) under(name string) optIn {
	if o.kept || len(o.patterns) == 0 {
		return o
	}
	if o.key != "" {
		name = o.key + "." + name
	}
	o.key, o.kept = name, slices.ContainsFunc(o.patterns, func(pattern string) bool { return match.Match(name, pattern) })
	return o
}
