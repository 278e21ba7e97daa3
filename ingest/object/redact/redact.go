// Package redact replaces secrets in an object with keyed hashes, so that a
// change still shows and the value does not. docs/reference/redaction.md lists the rules.
//
// In free-form configuration a value is hashed unless it is plainly harmless. Elsewhere it stays
// unless its name or its form is a credential's. Redacting an object twice changes nothing further.
package redact

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"strings"
	"sync"

	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// Prefix starts every replaced value.
const Prefix = record.RedactedPrefix

const hashBytes = 8

// revision rises when the code hashes other values than before, so that shippers send every object again.
const revision = 2

// Redactor holds one cluster's hash key. It is safe for concurrent use.
type Redactor struct {
	macs sync.Pool
	keep KeepList
}

// New derives a cluster's key, so that equal secrets on two clusters do not look equal.
func New(key []byte, cluster string, keep ...Keep) *Redactor {
	derived := sum(hmac.New(sha256.New, key), cluster)
	return &Redactor{macs: sync.Pool{New: func() any { return hmac.New(sha256.New, derived) }}, keep: keep}
}

// Fingerprint is equal for redactors that give the same result, and does not give the key away.
func (r *Redactor) Fingerprint() string { return r.hash(fmt.Sprint(revision, fieldRules, r.keep)) }

// Object redacts an object in place, along with any object embedded in it.
func (r *Redactor) Object(object tree.Map) {
	w := walkers.Get().(*walker)
	defer walkers.Put(w)
	w.Redactor, w.path = r, w.path[:0]
	w.object(object)
}

func sum(mac hash.Hash, text string) []byte {
	mac.Reset()
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

func (r *Redactor) hash(text string) string {
	if text == "" || isHash(text) {
		return text
	}
	mac := r.macs.Get().(hash.Hash)
	defer r.macs.Put(mac)
	return Prefix + hex.EncodeToString(sum(mac, text)[:hashBytes])
}

func isHash(text string) bool {
	digits, found := strings.CutPrefix(text, Prefix)
	return found && len(digits) == 2*hashBytes && strings.Trim(digits, "0123456789abcdef") == ""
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
