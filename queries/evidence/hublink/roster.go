package hublink

import (
	"sort"

	"github.com/tidwall/gjson"
)

// roster holds the changes to each cluster's item, so that a version costs only what it changed, however many clusters it names.
type roster struct {
	entries map[string][]entry
	// count is that of the clusters which have an item now.
	count int
}

// entry stands from one statement on. Its item does not exist if the cluster is no longer named.
type entry struct {
	from int
	item gjson.Result
}

// apply takes the statement at an index.
func (r *roster) apply(index int, v *Version, at rosterPath) {
	if v.first {
		for name := range r.entries {
			r.set(index, name, gjson.Result{})
		}
	}
	for name, item := range v.rosters[at] {
		r.set(index, name, item)
	}
}

func (r *roster) set(index int, name string, item gjson.Result) {
	if r.item(index, name).Exists() {
		r.count--
	}
	if r.entries[name] = append(r.entries[name], entry{index, item}); item.Exists() {
		r.count++
	}
}

func (r *roster) item(index int, name string) gjson.Result {
	entries := r.entries[name]
	if after := sort.Search(len(entries), func(i int) bool { return entries[i].from > index }); after > 0 {
		return entries[after-1].item
	}
	return gjson.Result{}
}
