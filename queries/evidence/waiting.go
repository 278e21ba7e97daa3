package evidence

import (
	"maps"
	"slices"
	"time"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// Key is what an interest in the target is stored under.
func (t Target) Key() string { return record.Digest(t.Cluster, t.Kind, t.Namespace, t.Name) }

// TargetOf is an object's name as a target.
func TargetOf(name record.Key) Target {
	return Target{Cluster: name.Cluster, Kind: name.GroupKind(), Namespace: name.Namespace, Name: name.Name}
}

// Arrivals says from when there are new records of each target. The zero time is before all.
type Arrivals map[Target]time.Time

// Add keeps the earlier of two times.
func (n Arrivals) Add(target Target, since time.Time) {
	if before, known := n[target]; !known || since.Before(before) {
		n[target] = since
	}
}

// Waiting returns, by topic, the subjects of some topics that the arrivals bear on.
func (q *Reader) Waiting(arrivals Arrivals, topics ...string) map[string][]record.Key {
	subjects := map[string][]record.Key{}
	for _, named := range []bool{false, true} {
		since := map[string]int64{}
		for target, at := range arrivals {
			if named == (target.Name != "") {
				since[target.Key()] = max(at.UnixMicro(), 0)
			}
		}
		if len(since) == 0 {
			continue
		}
		params := store.Params{"topics": topics, "named": named, "since": slices.Min(slices.Collect(maps.Values(since)))}
		params["keys"] = store.Joined(maps.Keys(since), func(key string) string { return key })
		var topic, key string
		var subject record.Key
		var until int64
		q.Scan(sqlFile("waiting.sql"), params, slices.Concat([]any{&topic}, store.KeyColumns(&subject), []any{&key, &until}), func() {
			if since[key] <= until {
				subjects[topic] = append(subjects[topic], subject)
			}
		})
	}
	return subjects
}
