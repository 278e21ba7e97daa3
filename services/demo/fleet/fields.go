package fleet

import (
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetline/fleetline/ingest/object/tree"
)

// keyOf is the field that names a list's item, or "".
func keyOf(item any) string {
	for _, key := range []string{"name", "type"} {
		if tree.String(item, key) != "" {
			return key
		}
	}
	return ""
}

// merge is a strategic merge.
func merge(into, patch tree.Map) {
	for field, value := range patch {
		present, isMap := into[field].(tree.Map)
		list, _ := into[field].([]any)
		switch items, _ := value.([]any); {
		case value == nil:
			delete(into, field)
		case isMap:
			merge(present, value.(tree.Map))
		case len(list) > 0 && len(items) > 0 && keyOf(items[0]) != "":
			for _, item := range items {
				key := keyOf(item)
				if at := slices.IndexFunc(list, func(old any) bool { return tree.String(old, key) == tree.String(item, key) }); at >= 0 {
					merge(list[at].(tree.Map), item.(tree.Map))
				} else {
					list = append(list, runtime.DeepCopyJSONValue(item))
				}
			}
			into[field] = list
		default:
			into[field] = runtime.DeepCopyJSONValue(value)
		}
	}
}

// fieldsOf spells a node as managedFields do.
func fieldsOf(field string, node any) tree.Map {
	fields := tree.Map{}
	switch value := node.(type) {
	case tree.Map:
		for key, child := range value {
			if child != nil {
				fields["f:"+key] = fieldsOf(key, child)
			}
		}
	case []any:
		for _, item := range value {
			switch key := keyOf(item); {
			case field == "finalizers":
				fields["v:"+strconv.Quote(item.(string))] = tree.Map{}
			// The lists of custom resources and of a Pod's status are owned whole.
			case key != "" && slices.Contains([]string{"conditions", "containers", "env", "volumes"}, field):
				fields["k:{"+strconv.Quote(key)+":"+strconv.Quote(tree.String(item, key))+"}"] = fieldsOf("", item)
			}
		}
	}
	return fields
}

// ownedOf leaves out what a new object's creator does not own.
func ownedOf(body tree.Map) tree.Map {
	fields := fieldsOf("", body)
	delete(fields, "f:apiVersion")
	delete(fields, "f:kind")
	maps.DeleteFunc(tree.Get[tree.Map](fields, "f:metadata"), func(field string, _ any) bool {
		return field == "f:name" || field == "f:namespace"
	})
	return fields
}

// claim gives fields to a manager, and takes them from the others.
func (o *object) claim(manager, subresource string, fields tree.Map) {
	entries, known := tree.Get[[]any](o.body, "metadata", "managedFields"), false
	for _, entry := range entries {
		if owned := tree.Get[tree.Map](entry, "fieldsV1"); tree.String(entry, "manager") != manager {
			disown(owned, fields)
		} else if tree.String(entry, "subresource") == subresource {
			merge(owned, fields)
			entry.(tree.Map)["time"], known = o.stamp(), true
		}
	}
	if !known {
		entry := tree.Map{
			"manager": manager, "operation": "Update", "apiVersion": o.body["apiVersion"], "time": o.stamp(),
			"fieldsType": "FieldsV1", "fieldsV1": fields,
		}
		if subresource != "" {
			entry["subresource"] = subresource
		}
		entries = append(entries, entry)
	}
	o.metadata()["managedFields"] = slices.DeleteFunc(entries, func(entry any) bool {
		return len(tree.Get[tree.Map](entry, "fieldsV1")) == 0
	})
}

func disown(owned, taken tree.Map) {
	for field, below := range taken {
		if child, has := owned[field].(tree.Map); has {
			if disown(child, below.(tree.Map)); len(child) == 0 {
				delete(owned, field)
			}
		}
	}
}
