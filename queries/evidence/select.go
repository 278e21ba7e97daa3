package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// Selector picks objects of one kind on one cluster. Its other fields may be empty.
type Selector struct {
	Cluster string
	// Kind is spelt as GroupKind does.
	Kind      string
	Namespace string
	// In Name, * stands for any text.
	Name string
	// Label and Value pick the names that ever had that label.
	Label, Value string
	// Leaving picks the names that were ever asked to go.
	Leaving bool
	// LeftWithin narrows that to a range, unless it is zero.
	LeftWithin coverage.Interval
}

// Select returns every life under the names that fit, in key order and the oldest first. Callers must not change the slice.
func (q *Reader) Select(s Selector) []*lifecycle.Life {
	q.Note(Target{Cluster: s.Cluster, Kind: s.Kind, Namespace: s.Namespace})
	if lives, cached := q.selections[s]; cached || !q.has(s.Cluster, s.Kind) {
		return lives
	}
	kind, group, _ := strings.Cut(s.Kind, ".")
	prefix, _, _ := strings.Cut(s.Name, "*")
	params := store.Params{
		"cluster": s.Cluster, "group": group, "kind": kind, "namespace": s.Namespace, "prefix": prefix, "pattern": "",
		"label": s.Label, "value": s.Value, "leaving": s.Leaving,
		"since": s.LeftWithin.Since.UnixMicro(), "until": cmp.Or(s.LeftWithin.Until, record.MaxTime).UnixMicro(),
	}
	if s.Name != "" {
		params["pattern"] = catalogue.Glob(s.Name)
	}
	q.selections[s] = q.Lives(q.Keys(sqlFile("select.sql"), params)...)
	return q.selections[s]
}

// has saves a query for each kind that a cluster has no object of.
func (q *Reader) has(cluster, kind string) bool {
	if _, read := q.kinds[cluster]; !read {
		q.Try(func() (err error) {
			q.kinds[cluster], err = store.Column[string](q.Ctx, q.DB, sqlFile("kinds.sql"), store.Params{"cluster": cluster})
			return err
		})
	}
	bare, _, _ := strings.Cut(kind, ".")
	return slices.Contains(q.kinds[cluster], bare)
}

// Lives returns every life under some names, the oldest first.
func (q *Reader) Lives(names ...record.Key) []*lifecycle.Life {
	q.Try(func() error { return q.World.Read(q.Ctx, names) })
	var lives []*lifecycle.Life
	for _, name := range names {
		q.Note(Target{Cluster: name.Cluster, Kind: name.GroupKind(), Namespace: name.Namespace})
		lives = append(lives, q.World.Lives(name)...)
	}
	return lives
}

// KindOf returns the kind that a resource's plural stands for, or "".
func (q *Reader) KindOf(group, plural string) string {
	q.readPlurals()
	return q.plurals[[2]string{group, plural}]
}

// PluralOf returns the resource of an object's kind, or "".
func (q *Reader) PluralOf(object record.Ref) (plural string) {
	q.readPlurals()
	for resource, kind := range q.plurals {
		if resource[0] == object.Group && kind == object.Kind {
			plural = max(plural, resource[1])
		}
	}
	return plural
}

func (q *Reader) readPlurals() {
	if q.plurals != nil {
		return
	}
	q.plurals = map[[2]string]string{}
	const query = "SELECT api_group, max(plural), kind FROM kind_names GROUP BY api_group, kind ORDER BY kind DESC"
	var group, plural, kind string
	q.Scan(query, nil, []any{&group, &plural, &kind}, func() {
		// A file may give a kind without its plural.
		q.plurals[[2]string{group, cmp.Or(plural, record.UsualPlural(kind))}] = kind
	})
}
