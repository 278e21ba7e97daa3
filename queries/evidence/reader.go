// Package evidence lets an analysis look things up as it reasons: objects by kind and name, what they held
// at a time, and where the catalogue's relations lead. It notes what was looked at, so that the
// subject is judged again when more of that arrives.
package evidence

import (
	"context"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// Thresholds say when something becomes a finding.
type Thresholds struct {
	// StallAfter is how long a deletion may take beyond any grace period.
	StallAfter time.Duration
	// HotWrites is how many meaningless writes to one object in a minute make a loop.
	HotWrites int
	// SilentAfter is the least time for which a regular writer must have stopped.
	SilentAfter time.Duration
	// DriftAfter is how long a hub and a managed cluster may disagree.
	DriftAfter time.Duration
}

// Rules are all that conclusions depend on, apart from the records.
type Rules struct {
	Thresholds
	Catalogue *catalogue.Catalogue
}

// Reader is for one round of judging, and caches what it reads. After a failure its lookups
// find nothing, so check Err before using any result. It is not safe for concurrent use.
type Reader struct {
	*shared
	asked map[Target]bool
	// Grounds are the objects by which clusters were matched to their names.
	Grounds []record.Key
}

type shared struct {
	Rules
	Ctx   context.Context
	DB    *store.Store
	World lifecycle.Loader

	err         error
	selections  map[Selector][]*lifecycle.Life
	objects     map[instant]*Object
	versions    map[stretch][]*Object
	klusterlets map[string][]record.Key
	kinds       map[string][]string
	plurals     map[[2]string]string
}

// New begins a reader.
func New(ctx context.Context, db *store.Store, rules Rules) *Reader {
	s := &shared{
		Rules: rules, Ctx: ctx, DB: db, kinds: map[string][]string{},
		selections: map[Selector][]*lifecycle.Life{}, objects: map[instant]*Object{}, versions: map[stretch][]*Object{},
	}
	s.World, s.err = lifecycle.NewLoader(ctx, db, rules.Catalogue)
	return &Reader{shared: s, asked: map[Target]bool{}}
}

// Fork returns a reader for one subject, which shares the cache and has looked at nothing yet.
func (q *Reader) Fork() *Reader { return &Reader{shared: q.shared, asked: map[Target]bool{}} }

// Err is the first failure of this reader or any fork of it.
func (q *Reader) Err() error { return q.err }

// Try runs a lookup unless one has failed.
func (q *Reader) Try(lookup func() error) {
	if q.err == nil {
		q.err = lookup()
	}
}

// Scan is the store's, unless a lookup has failed.
func (q *Reader) Scan(sql string, params store.Params, columns []any, visit func()) {
	q.Try(func() error { return q.DB.Scan(q.Ctx, sql, params, columns, visit) })
}

// Keys runs a query that selects keys.
func (q *Reader) Keys(sql string, params store.Params) (keys []record.Key) {
	var key record.Key
	q.Scan(sql, params, store.KeyColumns(&key), func() { keys = append(keys, key) })
	return keys
}

// Changes is the store's EachChange, unless a lookup has failed.
func (q *Reader) Changes(sql string, params store.Params, visit func(record.Key, record.Change)) {
	q.Try(func() error { return q.DB.EachChange(q.Ctx, sql, params, visit) })
}

// Coverage is nil for a cluster that has not been recorded.
func (q *Reader) Coverage(cluster string) *coverage.Cluster {
	q.asked[Target{Cluster: cluster, Kind: NewSpan}] = true
	q.Try(func() error { return q.World.ReadCoverage(q.Ctx, cluster) })
	return q.World.CoverageOf(cluster)
}
