package incidents

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

type (
	object = unstructured.Unstructured
	fields = map[string]any
)

// parse reads the entries of a YAML flow mapping, given without its braces.
func parse(entries string) (parsed fields) {
	if err := yaml.Unmarshal([]byte("{"+strings.ReplaceAll(entries, "\t", " ")+"}"), &parsed); err != nil {
		panic(fmt.Errorf("%s: %w", entries, err))
	}
	return parsed
}

func (k kind) object(namespace, name string, entries ...string) *object {
	o := &object{Object: parse(strings.Join(entries, ", "))}
	o.SetGroupVersionKind(k.gvk())
	o.SetNamespace(namespace)
	o.SetName(name)
	return o
}

func ownedBy(owner, o *object) *object {
	o.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	return o
}

func deleting(o *object) bool { return o.GetDeletionTimestamp() != nil }

func holds(o *object, finalizer string) bool { return slices.Contains(o.GetFinalizers(), finalizer) }

// field returns the zero value if the object or the path is missing.
func field[T any](o *object, path ...string) (value T) {
	if o != nil {
		found, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
		value, _ = found.(T)
	}
	return value
}

func timeField(o *object, path ...string) time.Time {
	at, _ := time.Parse(time.RFC3339, field[string](o, path...))
	return at
}

func items(o *object, path ...string) (all []fields) {
	for _, item := range field[[]any](o, path...) {
		all = append(all, item.(fields))
	}
	return all
}

func set(o *object, value any, path ...string) {
	if err := unstructured.SetNestedField(o.Object, value, path...); err != nil {
		panic(err)
	}
}

// condition returns a condition's status, or "".
func condition(o *object, conditionType string) string {
	for _, c := range items(o, "status", "conditions") {
		if c["type"] == conditionType {
			return c["status"].(string)
		}
	}
	return ""
}

func now() string { return time.Now().UTC().Format(time.RFC3339) }
