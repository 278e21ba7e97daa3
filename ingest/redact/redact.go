// Package redact replaces secrets in an object with keyed hashes, so that a
// change still shows and the value does not. docs/redaction.md lists the rules.
package redact

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/ingest/tree"
)

// Prefix starts every replaced value.
const Prefix = "redacted:"

// Redactor holds one cluster's hash key. It is safe for concurrent use.
type Redactor struct{ key []byte }

// New derives a cluster's key, so that equal secrets on two clusters do not look equal.
func New(key []byte, cluster string) *Redactor {
	return &Redactor{key: mac(key, cluster)}
}

// Fingerprint tells one key from another, and gives neither away.
func (r *Redactor) Fingerprint() string { return r.hash("the key's fingerprint") }

func mac(key []byte, text string) []byte {
	hash := hmac.New(sha256.New, key)
	hash.Write([]byte(text))
	return hash.Sum(nil)
}

func (r *Redactor) hash(text string) string {
	if text == "" {
		return ""
	}
	return Prefix + hex.EncodeToString(mac(r.key, text)[:8])
}

// hashAll replaces every value under node and keeps the keys.
func (r *Redactor) hashAll(node any) any {
	switch value := node.(type) {
	case tree.Map:
		for key, child := range value {
			value[key] = r.hashAll(child)
		}
	case []any:
		for i, child := range value {
			value[i] = r.hashAll(child)
		}
	case string:
		return r.hash(value)
	case json.Number:
		return r.hash(value.String())
	}
	return node
}

func literal(node any) bool {
	switch node.(type) {
	case string, json.Number:
		return true
	}
	return false
}

// Annotations in which tools keep a copy of the whole object, or a token.
var hashedWhole = []string{
	"kubectl.kubernetes.io/last-applied-configuration",
	"kapp.k14s.io/original",
	"objectset.rio.cattle.io/applied",
	"banzaicloud.com/last-applied",
	"openshift.io/token-secret.value",
}

// Object redacts an object in place, along with any object embedded in it.
func (r *Redactor) Object(object tree.Map) {
	done := r.structuralRules(object)
	for key, child := range object {
		switch {
		case slices.Contains(done, key):
		case key == "managedFields" && tree.String(object, "uid") != "":
			// The server writes these, and they hold field names only.
		case key == "openAPIV3Schema":
			// A schema describes fields such as env, and holds none of their values.
		case key == "labels" || key == "matchLabels":
			object[key] = r.labels(child)
		case literal(child) && (slices.Contains(hashedWhole, key) || credentialKey(key)):
			object[key] = r.hashAll(child)
		case key == "env" || key == "extraEnv" || key == "envVars" || key == "extraEnvVars":
			object[key] = r.environment(child)
		default:
			// Maps and lists are changed in place, and few texts are changed at all.
			if text, isText := child.(string); !isText {
				r.walk(child)
			} else if redacted := r.Text(text); redacted != text {
				object[key] = redacted
			}
		}
	}
}

// structuralRules applies the rules that depend on a sibling field, and returns the keys that it has dealt with.
func (r *Redactor) structuralRules(object tree.Map) (done []string) {
	switch {
	case tree.String(object, "kind") == "Secret":
		r.secret(object)
		return []string{"data", "stringData"}
	case tree.String(object, "resourceMeta", "kind") == "Secret":
		// A ManifestWork's status can report a Secret's fields back to the hub.
		for _, feedback := range tree.Get[[]any](object, "statusFeedback", "values") {
			r.hashAll(tree.Get[tree.Map](feedback, "fieldValue"))
		}
		return []string{"statusFeedback"}
	case object["value"] != nil && credentialKey(tree.String(object, "name")):
		object["value"] = r.hashAll(object["value"])
		return []string{"value"}
	}
	return nil
}

func (r *Redactor) walk(node any) any {
	switch value := node.(type) {
	case tree.Map:
		r.Object(value)
	case []any:
		afterFlag := false
		for i, child := range value {
			text, _ := child.(string)
			isFlag := strings.HasPrefix(text, "-")
			if afterFlag && text != "" && !isFlag {
				value[i] = r.hash(text)
			} else {
				value[i] = r.walk(child)
			}
			afterFlag = isFlag && !strings.Contains(text, "=") && credentialKey(text)
		}
	case string:
		return r.Text(value)
	}
	return node
}

// labels spares values whatever their keys, since objects are joined on them.
func (r *Redactor) labels(node any) any {
	labels, isMap := node.(tree.Map)
	if !isMap {
		return r.walk(node)
	}
	for key, value := range labels {
		labels[key] = r.walk(value)
	}
	return labels
}

// environment hashes literal values, and keeps names and references.
func (r *Redactor) environment(node any) any {
	switch variables := node.(type) {
	case []any:
		for i, item := range variables {
			if text, ok := item.(string); ok && strings.Contains(text, "=") {
				name, value, _ := strings.Cut(text, "=")
				variables[i] = name + "=" + r.hash(value)
			} else {
				variables[i] = r.variable(item)
			}
		}
		return variables
	case tree.Map:
		for name, value := range variables {
			if literal(value) {
				variables[name] = r.hashAll(value)
			} else {
				variables[name] = r.variable(value)
			}
		}
		return variables
	}
	return r.walk(node)
}

func (r *Redactor) variable(node any) any {
	variable, _ := node.(tree.Map)
	if variable["value"] == nil {
		return r.walk(node)
	}
	variable["value"] = r.hashAll(variable["value"])
	return variable
}

func (r *Redactor) secret(secret tree.Map) {
	argoCluster := tree.String(secret, "metadata", "labels", "argocd.argoproj.io/secret-type") == "cluster"
	annotations := tree.Get[tree.Map](secret, "metadata", "annotations")
	for _, field := range []string{"data", "stringData"} {
		values, isMap := secret[field].(tree.Map)
		if !isMap && secret[field] != nil {
			secret[field] = r.hashAll(secret[field])
		}
		for key, value := range values {
			stored, _ := value.(string)
			plain := stored
			if decoded, err := base64.StdEncoding.DecodeString(stored); field == "data" && err == nil {
				plain = string(decoded)
			}
			if kept, ok := argoJoinKey(key, plain); ok && argoCluster {
				if field == "data" {
					kept = base64.StdEncoding.EncodeToString([]byte(kept))
				}
				values[key] = kept
				continue
			}
			values[key] = r.hashAll(value)
			r.hashCopies(annotations, stored, plain)
		}
	}
}

// These hold names of other objects, which a value such as a user name or a namespace may well equal.
var namingAnnotations = []string{
	"kubernetes.io/service-account.name",
	"meta.helm.sh/release-name",
	"meta.helm.sh/release-namespace",
	"argocd.argoproj.io/tracking-id",
}

// hashCopies catches a Secret's own value in an annotation that no rule names.
func (r *Redactor) hashCopies(annotations tree.Map, values ...string) {
	// Shorter values turn up in unrelated text.
	const shortest = 6
	for key, annotation := range annotations {
		text, _ := annotation.(string)
		for _, value := range values {
			if len(value) >= shortest && strings.Contains(text, value) && !slices.Contains(namingAnnotations, key) {
				annotations[key] = r.hash(text)
			}
		}
	}
}

// argoJoinKey returns the part of a cluster Secret that Applications refer to.
func argoJoinKey(key, value string) (string, bool) {
	if key != "server" {
		return value, key == "name"
	}
	server, err := url.Parse(value)
	if err != nil || server.Host == "" {
		return "", false
	}
	server.User = nil
	return server.String(), true
}
