// Package record defines what Fleetline records: object versions, Events, requests
// and coverage. It knows nothing of where they come from or where they are kept.
//
// A record's identity comes from its content, so any record may be delivered
// twice, late or out of order.
package record

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Ref names one object in a cluster. With an empty UID it stands for every
// object that has had the name.
type Ref struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	UID       string `json:"uid"`
}

// Key is a Ref that is unique in the fleet.
type Key struct {
	Cluster string `json:"cluster"`
	Ref
}

// GroupKind spells a kind as kubectl does: "Pod", "Deployment.apps".
func GroupKind(group, kind string) string {
	if group == "" {
		return kind
	}
	return kind + "." + group
}

// GroupKind is the object's kind, qualified by its API group.
func (r Ref) GroupKind() string { return GroupKind(r.Group, r.Kind) }

// IsNamespace reports whether the object is a core Namespace.
func (r Ref) IsNamespace() bool { return r.Group == "" && r.Kind == "Namespace" }

// IsEvent reports whether the object is an Event, of either API.
func (r Ref) IsEvent() bool {
	return r.Kind == "Event" && (r.Group == "" || r.Group == "events.k8s.io")
}

// IsLease reports whether the object is a Lease.
func (r Ref) IsLease() bool { return r.Group == "coordination.k8s.io" && r.Kind == "Lease" }

// IsCRD reports whether the object is a CustomResourceDefinition.
func (r Ref) IsCRD() bool {
	return r.Group == "apiextensions.k8s.io" && r.Kind == "CustomResourceDefinition"
}

// String gives "Kind namespace/name".
func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}

// WithoutUID is the key of the object's name.
func (k Key) WithoutUID() Key {
	k.UID = ""
	return k
}

// OfKind is the key of the object's kind on its cluster.
func (k Key) OfKind() Key { return Key{Cluster: k.Cluster, Ref: Ref{Group: k.Group, Kind: k.Kind}} }

// Compare orders keys as the store does.
func (k Key) Compare(other Key) int {
	return cmp.Or(
		cmp.Compare(k.Cluster, other.Cluster), cmp.Compare(k.Kind, other.Kind),
		cmp.Compare(k.Namespace, other.Namespace), cmp.Compare(k.Name, other.Name),
		cmp.Compare(k.Group, other.Group), cmp.Compare(k.UID, other.UID))
}

// GroupOf returns the group of an apiVersion.
func GroupOf(apiVersion string) string {
	group, _, versioned := strings.Cut(apiVersion, "/")
	if !versioned {
		return ""
	}
	return group
}

// Digest derives a stable identifier from its parts.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// MaxClusterName is the longest cluster name, in bytes.
const MaxClusterName = 253

// CheckClusterName refuses a name that could not be stored or typed back.
func CheckClusterName(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return fmt.Errorf("the cluster name is empty")
	case len(name) > MaxClusterName:
		return fmt.Errorf("the cluster name has %d bytes; the limit is %d", len(name), MaxClusterName)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the cluster name %q has a control character or is not UTF-8", name)
	}
	return nil
}
