package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/ingest/object/tree"
)

func isSecretData(key string) bool { return key == "data" || key == "stringData" }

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
