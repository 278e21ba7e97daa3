// Package watchstream writes small watch streams for the services' tests.
package watchstream

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"time"
)

// Start is when every stream begins.
var Start = time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)

// At gives the time some seconds after Start.
func At(seconds int) string {
	return Start.Add(time.Duration(seconds) * time.Second).Format(time.RFC3339)
}

// Fields is part of an object.
type Fields = map[string]any

// Stream is a watch stream of example.com objects in the namespace shop.
type Stream struct {
	strings.Builder
	version int
}

// Object is one UID, created some seconds after Start.
type Object struct {
	Kind, Name, UID string
	Created         int
}

// Add appends a watch event. metadata and rest add to the fields that every object has.
func (s *Stream) Add(second int, action string, o Object, metadata, rest Fields) {
	s.version++
	meta := Fields{
		"namespace": "shop", "name": o.Name, "uid": o.UID, "resourceVersion": strconv.Itoa(s.version), "creationTimestamp": At(o.Created),
	}
	maps.Copy(meta, metadata)
	object := Fields{"apiVersion": "example.com/v1", "kind": o.Kind, "metadata": meta}
	maps.Copy(object, rest)
	// Maps of text and numbers always marshal.
	_ = json.NewEncoder(s).Encode(Fields{"observedAt": At(second), "type": action, "object": object})
}

// Stall adds a Widget whose finalizer holds it from second 10 to second 100.
func (s *Stream) Stall(name, finalizer string) {
	widget := Object{Kind: "Widget", Name: name, UID: "uid-" + name}
	deleting := Fields{"finalizers": []string{finalizer}, "deletionTimestamp": At(10)}
	s.Add(0, "ADDED", widget, Fields{"finalizers": []string{finalizer}}, Fields{"spec": Fields{"size": 1}})
	s.Add(5, "MODIFIED", widget, Fields{"finalizers": []string{finalizer}}, Fields{"spec": Fields{"size": 2}})
	s.Add(10, "MODIFIED", widget, deleting, Fields{"spec": Fields{"size": 2}})
	s.Add(100, "DELETED", widget, deleting, Fields{"spec": Fields{"size": 2}})
}

// Changes is the number of lines in Incident.
const Changes = 48

// Incident has one finding of each type: Widget w1 stalls for 90 s, its Gear
// g1 comes back meanwhile, and Clock c1 rewrites a timestamp every second.
func Incident() string {
	var s Stream
	s.Stall("w1", "example.com/cleanup")

	owned := Fields{"ownerReferences": []Fields{{"apiVersion": "example.com/v1", "kind": "Widget", "name": "w1", "uid": "uid-w1"}}}
	gear := Object{Kind: "Gear", Name: "g1", UID: "uid-g1", Created: 1}
	s.Add(1, "ADDED", gear, owned, nil)
	s.Add(12, "DELETED", gear, owned, nil)
	s.Add(14, "ADDED", Object{Kind: "Gear", Name: "g1", UID: "uid-g1-again", Created: 14}, owned, nil)

	clock := Object{Kind: "Clock", Name: "c1", UID: "uid-c1", Created: 20}
	for second, action := 20, "ADDED"; second <= 60; second, action = second+1, "MODIFIED" {
		s.Add(second, action, clock, nil, Fields{"status": Fields{"lastUpdateTime": At(second)}})
	}
	return s.String()
}
