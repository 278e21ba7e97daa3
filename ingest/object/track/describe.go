package track

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetline/fleetline/ingest/object/diff"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// RefOf names an object, and derives a UID if it has none.
func RefOf(object tree.Map) record.Ref {
	metadata := object["metadata"]
	ref := record.Ref{
		Group:     record.GroupOf(tree.String(object, "apiVersion")),
		Kind:      tree.String(object, "kind"),
		Namespace: tree.String(metadata, "namespace"),
		Name:      tree.String(metadata, "name"),
		UID:       tree.String(metadata, "uid"),
	}
	if ref.UID == "" {
		ref.UID = record.DerivedUID + record.Digest(ref.Group, ref.Kind, ref.Namespace, ref.Name,
			tree.String(metadata, "creationTimestamp"))
	}
	return ref
}

// FinalizersOf includes those in a Namespace's spec.
func FinalizersOf(object tree.Map) []string {
	finalizers := tree.Strings(object, "metadata", "finalizers")
	if RefOf(object).IsNamespace() {
		finalizers = append(finalizers, tree.Strings(object, "spec", "finalizers")...)
	}
	return finalizers
}

// describe fills in what one version says of itself.
func describe(ref record.Ref, version, source string, object tree.Map) record.Change {
	metadata := object["metadata"]
	change := record.Change{
		Ref:               ref,
		ResourceVersion:   version,
		Source:            source,
		Created:           tree.Time(metadata, "creationTimestamp"),
		DeletionTimestamp: tree.Time(metadata, "deletionTimestamp"),
		GraceSeconds:      tree.Int(metadata, "deletionGracePeriodSeconds"),
		Generation:        tree.Int(metadata, "generation"),
		Finalizers:        FinalizersOf(object),
		ContentHash:       diff.ContentHash(object),
	}
	for _, finalizer := range change.Finalizers {
		change.FinalizerManagers = append(change.FinalizerManagers, diff.FinalizerManager(object, finalizer))
	}
	for _, owner := range tree.Get[[]any](metadata, "ownerReferences") {
		change.Owners = append(change.Owners, record.Owner{
			Group:  record.GroupOf(tree.String(owner, "apiVersion")),
			Kind:   tree.String(owner, "kind"),
			Name:   tree.String(owner, "name"),
			UID:    tree.String(owner, "uid"),
			Blocks: tree.Get[bool](owner, "blockOwnerDeletion"),
		})
	}
	if labels := tree.Get[tree.Map](metadata, "labels"); len(labels) > 0 {
		change.Labels = make(map[string]string, len(labels))
		for key := range labels {
			change.Labels[key] = tree.String(labels, key)
		}
	}
	return change
}

// eventOf reads both Event APIs, and both the old and the new recorder's fields.
func eventOf(ref record.Ref, version string, s Sighting) record.Event {
	object := s.Object
	regarding := object["involvedObject"]
	if regarding == nil {
		regarding = object["regarding"]
	}
	first := cmp.Or(tree.Time(object, "firstTimestamp"), tree.Time(object, "deprecatedFirstTimestamp"),
		tree.Time(object, "eventTime"), tree.Time(object, "metadata", "creationTimestamp"), s.At)
	// Harvester's support bundles write "null" for what is empty.
	text := func(node any, path ...string) string {
		if value := tree.String(node, path...); value != "null" {
			return value
		}
		return ""
	}
	return record.Event{
		Namespace: ref.Namespace, Name: ref.Name, UID: ref.UID, ResourceVersion: version,
		Regarding: record.Ref{
			Group:     record.GroupOf(text(regarding, "apiVersion")),
			Kind:      text(regarding, "kind"),
			Namespace: text(regarding, "namespace"),
			Name:      text(regarding, "name"),
			UID:       text(regarding, "uid"),
		},
		Type:    text(object, "type"),
		Reason:  text(object, "reason"),
		Message: cmp.Or(text(object, "message"), text(object, "note")),
		Reporter: cmp.Or(text(object, "reportingComponent"), text(object, "reportingController"),
			text(object, "source", "component"), text(object, "deprecatedSource", "component")),
		Count: max(1, tree.Int(object, "count"), tree.Int(object, "deprecatedCount"), tree.Int(object, "series", "count")),
		First: first,
		Last: slices.MaxFunc([]time.Time{first, tree.Time(object, "lastTimestamp"), tree.Time(object, "deprecatedLastTimestamp"),
			tree.Time(object, "series", "lastObservedTime")}, time.Time.Compare),
	}
}
