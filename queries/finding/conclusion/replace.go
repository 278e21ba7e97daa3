// Package conclusion stores and lists what the analyser concludes. A conclusion
// is a JSON document with a subject, a start and an end, kept under a scope.
package conclusion

import (
	"context"
	"embed"
	"encoding/base64"
	"encoding/json"
	"maps"
	"time"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// Table holds one sort of conclusion.
type Table string

// The tables of conclusions.
const (
	Deletions    Table = "deletion_records"
	Recreations  Table = "recreation_records"
	Findings     Table = "finding_records"
	HotMinutes   Table = "hot_minutes"
	Revisits     Table = "revisits"
	Interests    Table = "interests"
	Refinements  Table = "refinements"
	EventRepeats Table = "event_repeats"
)

// Scope is a subject whose conclusions are worked out together.
type Scope struct{ Cluster, Name string }

// ScopeOf is the scope of every object under a name or, without a name, of a kind's loops.
func ScopeOf(key record.Key) Scope {
	return Scope{key.Cluster, record.Digest(key.Group, key.Kind, key.Namespace, key.Name)}
}

// Fields makes a scope a tuple for store.Tuples.
func (s Scope) Fields() []any { return []any{s.Cluster, s.Name} }

func (s Scope) text() string {
	return base64.StdEncoding.EncodeToString([]byte(s.Cluster)) + " " + s.Name
}

// Set holds documents by scope and key. A scope with none has its stored ones withdrawn.
type Set map[Scope]map[string]any

// Open puts a scope in the set.
func (s Set) Open(scope Scope) {
	if _, present := s[scope]; !present {
		s[scope] = nil
	}
}

// Add puts a document in the set.
func (s Set) Add(scope Scope, key string, doc any) {
	if s[scope] == nil {
		s[scope] = map[string]any{}
	}
	s[scope][key] = doc
}

// Keys limits a replacement to keys from From up to but not including To. The zero value is all keys.
type Keys struct{ From, To string }

//go:embed *.sql
var sqlFiles embed.FS
var sqlFile = store.ParseSQL(sqlFiles)

type address struct {
	Scope
	key string
}

type stored struct {
	address
	version   uint64
	withdrawn bool
	digest    string
	start     time.Time
	ended     bool
}

func (s stored) live() bool { return s.version > 0 && !s.withdrawn }

// Replace makes the set the only conclusions of its scopes. It writes only what differs, so repeating it is free.
func Replace(ctx context.Context, db *store.Store, table Table, set Set, keys Keys) error {
	before := map[address]stored{}
	params := store.Params{"table": string(table), "scopes": store.Joined(maps.Keys(set), Scope.text), "from": keys.From, "to": keys.To}
	var s stored
	columns := []any{&s.Cluster, &s.Name, &s.key, &s.version, &s.withdrawn, &s.digest, &s.start, &s.ended}
	if err := db.Scan(ctx, sqlFile("stored.sql", table.dated()), params, columns, func() { before[s.address] = s }); err != nil {
		return err
	}

	var revisions []revision
	for scope, docs := range set {
		for key, doc := range docs {
			text, err := json.Marshal(doc)
			if err != nil {
				return err
			}
			if at, digest := (address{scope, key}), record.Digest(string(text)); before[at].digest != digest {
				revisions = append(revisions, revision{at, digest, text})
			}
		}
	}
	for at, old := range before {
		if set[at.Scope][at.key] == nil && !old.withdrawn {
			revisions = append(revisions, revision{address: at})
		}
	}
	revisions, err := withoutFrozen(ctx, db, table, before, revisions)
	if err != nil {
		return err
	}
	rows, now := make([][]any, len(revisions)), uint64(time.Now().UnixMicro())
	for i, r := range revisions {
		// A clock that was set back must not lose to its own past.
		rows[i] = []any{r.Cluster, r.Name, r.key, max(now, before[r.address].version+1), r.doc == nil, r.digest, string(r.doc)}
	}
	return db.Insert(ctx, string(table)+" (cluster, scope, key, version, withdrawn, digest, doc)", rows)
}
