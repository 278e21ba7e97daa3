package prune

import (
	"regexp"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/queries/evidence"
)

// A manager's time is cut to the second, and the write reaches a watch a moment later.
const stampedWithin = 2 * time.Second

var pathField = regexp.MustCompile(`(?:\\.|[^.\\])+`)

// deployerBehind returns the manager that wrote a version, if that is the one which created the object or marked it as the hub's.
func (d *drop) deployerBehind(o *evidence.Object) string {
	if o.Actor != "" && o.Actor == o.Life.Creator() {
		return o.Actor
	}
	for _, entry := range o.Get("metadata.managedFields").Array() {
		manager, age := entry.Get("manager").Str, o.Time.Sub(entry.Get("time").Time())
		// A write that only removes fields has no actor, but it still renews its manager's time.
		wrote := manager == o.Actor || o.Actor == "" && age.Abs() <= stampedWithin && !entry.Get("subresource").Exists()
		if wrote && (manager == o.Life.Creator() || d.marks(entry)) {
			return manager
		}
	}
	return ""
}

// marks reports whether an entry of managedFields owns a field by which the agent knows its objects.
func (d *drop) marks(entry gjson.Result) bool {
	return d.Mirror.Removal != nil && slices.ContainsFunc(d.Mirror.Removal.Marks, func(path string) bool {
		return entry.Get("fieldsV1." + pathField.ReplaceAllString(path, "f:$0")).Exists()
	})
}
