package files

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/ingest/files/archive"
	"github.com/fleetline/fleetline/ingest/files/document"
	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

var (
	errNoName = errors.New("this document has no kind or no metadata.name, so it is no object or is cut short")
	validKind = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)
)

// objects reads a dump. Its objects do not depend on each other, so one that is wrong stops no other.
func (r *reader) objects(file archive.File, doc document.Document, rest next) (fault error) {
	if r.Cluster == "" && !file.Packed {
		return ErrNeedsCluster
	}
	into := r.snapshotOf(file)
	var err error
	for ; err == nil; doc, err = rest() {
		object, wrong := objectOf(doc, file.Name)
		if wrong != nil {
			if fault != nil {
				r.skip("document", "no object", place(file, doc.Line), 1)
			}
			fault = cmp.Or(fault, doc.Fault(wrong))
			continue
		}
		if r.admit(object) {
			r.noteLeaving(object)
			if err := r.spool.Add(into, object, doc.Captured); err != nil {
				return err
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return fault
	}
	return errors.Join(fault, err)
}

// admit counts an object, unless it is of a kind that must not be passed on.
func (r *reader) admit(object tree.Map) bool {
	ref := track.RefOf(object)
	if reason := record.NeverRecorded[ref.GroupKind()]; reason != "" {
		r.skip(ref.Kind, reason, "", 1)
		return false
	}
	r.countObject(ref, object)
	return true
}

func objectOf(doc document.Document, fileName string) (tree.Map, error) {
	object, _ := tree.Decode(doc.Text)
	metadata := tree.Get[tree.Map](object, "metadata")
	if metadata == nil {
		return nil, errNoName
	}
	// YAML that was typed or tidied by hand loses its quotes.
	for _, field := range []string{"name", "namespace", "resourceVersion"} {
		if number, isNumber := metadata[field].(json.Number); isNumber {
			metadata[field] = number.String()
		}
	}
	if tree.String(object, "kind") == "" {
		if object["kind"], object["apiVersion"] = doc.Kind, doc.APIVersion; doc.Kind == "" {
			object["kind"], object["apiVersion"] = kindFromPath(fileName)
		}
	}
	if tree.String(object, "kind") == "" || tree.String(metadata, "name") == "" {
		return nil, errNoName
	}
	if err := spellKind(object); err != nil {
		return nil, err
	}
	for _, field := range []string{"creationTimestamp", "deletionTimestamp"} {
		if value := metadata[field]; value != nil && value != "" && value != "null" && tree.Time(value).IsZero() &&
			!strings.HasPrefix(fmt.Sprint(value), "0001-") {
			return nil, fmt.Errorf("the %s is %.40q; it must be a time with a zone, like 2026-03-01T09:30:00Z", field, fmt.Sprint(value))
		}
	}
	return object, nil
}

// spellKind mends the case of a kind that was typed by hand: a "secret" must still be redacted as one.
func spellKind(object tree.Map) error {
	ref := track.RefOf(object)
	kind := strings.TrimSpace(ref.Kind)
	if !validKind.MatchString(kind) {
		return fmt.Errorf("the kind is %.40q; a kind has only the letters A to Z, digits and hyphens", ref.Kind)
	}
	if common, known := record.CommonKindNamed(kind); known && common.Group == ref.Group && strings.EqualFold(common.Kind, kind) {
		kind = common.Kind
	}
	object["kind"] = kind
	return nil
}

// kindFromPath is for older support bundles, which keep bare arrays such as cluster-resources/pods/default.json.
func kindFromPath(name string) (kind, apiVersion string) {
	parts := strings.Split(strings.TrimSuffix(name, path.Ext(name)), "/")
	if at := slices.Index(parts, "cluster-resources"); at >= 0 && at+1 < len(parts) {
		if common, known := record.CommonKindNamed(strings.TrimSuffix(strings.ReplaceAll(parts[at+1], "-", ""), "s")); known {
			return common.Kind, path.Join(common.Group, "v1")
		}
	}
	return "", ""
}
