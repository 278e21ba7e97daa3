package evidence

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// Lead is a relation that is about to be followed from an object.
type Lead struct {
	catalogue.Relation
	From *lifecycle.Life
	At   time.Time
}

// Prefetch reads in a few queries what many leads would read one by one. It changes no result.
func (q *Reader) Prefetch(leads []Lead) {
	q = q.Fork()
	var clusters []string
	var names []record.Key
	wanted := map[Selector]bool{}
	for _, lead := range leads {
		if lead.Through != "" || len(lead.When) > 0 {
			continue
		}
		if managed, _ := q.Fill(lead.Cluster, lead.From, lead.At); managed != "" {
			clusters, names = append(clusters, managed), append(names, managedCluster(lead.From.Cluster, managed))
		} else if selector, _, ok := q.selector(lead.Relation, lead.From.Cluster, lead.From, lead.At); ok {
			for _, selector.Kind = range lead.To {
				if _, cached := q.selections[selector]; !cached && q.has(selector.Cluster, selector.Kind) {
					wanted[selector] = true
				}
			}
		}
	}
	found := q.namesOf(slices.Collect(maps.Keys(wanted)))
	for _, some := range found {
		names = append(names, some...)
	}
	q.Try(func() error { return q.World.ReadCoverage(q.Ctx, clusters...) })
	q.Lives(names...)
	for selector, some := range found {
		q.selections[selector] = q.Lives(some...)
	}
}

// namesOf answers the selectors that give a label, a namespace or a whole name, and leaves out the others.
func (q *Reader) namesOf(selectors []Selector) map[Selector][]record.Key {
	found, byLink := map[Selector][]record.Key{}, map[[3]string][]Selector{}
	for _, s := range selectors {
		link := "name:" + s.Name
		if s.Label != "" {
			link = "label:" + s.Label + "=" + s.Value
		} else if s.Namespace != "" {
			link = "namespace:" + s.Namespace
		} else if s.Name == "" || strings.Contains(s.Name, "*") {
			continue
		}
		kind, _, _ := strings.Cut(s.Kind, ".")
		found[s], byLink[[3]string{s.Cluster, kind, link}] = nil, append(byLink[[3]string{s.Cluster, kind, link}], s)
	}
	links := store.Batched(slices.Collect(maps.Keys(byLink)), func(k [3]string) []any { return []any{k[0], k[1], k[2]} })
	var name record.Key
	var link string
	q.Scan(sqlFile("prefetch.sql"), store.Params{"links": links}, append(store.KeyColumns(&name), &link), func() {
		for _, s := range byLink[[3]string{name.Cluster, name.Kind, link}] {
			if s.Kind == name.GroupKind() && (s.Namespace == "" || s.Namespace == name.Namespace) &&
				(s.Name == "" || (catalogue.List{s.Name}).Matches(name.Name)) {
				found[s] = append(found[s], name)
			}
		}
	})
	return found
}
