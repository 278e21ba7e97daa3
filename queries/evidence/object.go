package evidence

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/chain"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

func init() {
	modify := func(name string, change func(string) string) {
		gjson.AddModifier(name, func(value, _ string) string {
			return string(gjson.AppendJSONString(nil, change(gjson.Parse(value).String())))
		})
	}
	modify("url", func(text string) string { return strings.TrimRight(text, "/") })
	modify("base64", func(text string) string {
		// A redacted value is no base64, and matches nothing.
		decoded, _ := base64.StdEncoding.DecodeString(text)
		return string(decoded)
	})
}

// Object is one version with its content. Body is nil if that is not stored.
type Object struct {
	record.Change
	Life *lifecycle.Life
	Body json.RawMessage
}

// Get reads a GJSON path. The modifier @base64 decodes, and @url drops a trailing slash.
func (o *Object) Get(path string) gjson.Result { return gjson.GetBytes(o.Body, path) }

// Text is Get as a string, which is empty if there is no value.
func (o *Object) Text(path string) string { return o.Get(path).String() }

// Condition returns the status condition of a type.
func (o *Object) Condition(conditionType string) gjson.Result {
	return o.Get(`status.conditions.#(type=="` + conditionType + `")`)
}

type instant struct {
	life *lifecycle.Life
	at   int64
}

type stretch struct {
	life         *lifecycle.Life
	since, until int64
	prefixes     string
}

// Object is Objects for one life.
func (q *Reader) Object(life *lifecycle.Life, at time.Time) *Object {
	return q.Objects([]*lifecycle.Life{life}, at)[0]
}

// Objects returns, for each life, the version that stood at an instant, or else its first.
func (q *Reader) Objects(lives []*lifecycle.Life, at time.Time) []*Object {
	instants := make(map[*lifecycle.Life]time.Time, len(lives))
	for _, life := range lives {
		q.Note(Target{Cluster: life.Cluster, Kind: life.GroupKind(), Namespace: life.Namespace})
		instants[life] = at
	}
	q.Preload(instants)
	objects := make([]*Object, len(lives))
	for i, life := range lives {
		objects[i] = q.objects[instant{life, at.UnixMicro()}]
	}
	return objects
}

// Preload reads in a few queries what Object would read one by one, for lives that each have an instant of their own.
func (q *Reader) Preload(instants map[*lifecycle.Life]time.Time) {
	unread := map[record.Key]*Object{}
	for life, at := range instants {
		if key := (instant{life, at.UnixMicro()}); q.objects[key] == nil {
			q.objects[key] = &Object{Change: life.Last().Change, Life: life}
			if !life.Reported {
				unread[life.Key] = q.objects[key]
			}
		}
	}
	for keys, tuples := range store.Tuples(slices.Collect(maps.Keys(unread)), store.KeyFields) {
		uids, at, restoredAt := make([]string, len(keys)), make([]int64, len(keys)), make([]int64, len(keys))
		for i, key := range keys {
			o := unread[key]
			uids[i], at[i] = key.Cluster+" "+key.UID, instants[o.Life].UnixMicro()
			if restored := o.Life.RestoredBy(instants[o.Life]); restored != nil {
				o.Change, restoredAt[i] = *restored, restored.Time.UnixMicro()
			}
		}
		params := store.Params{"objects": tuples, "uids": uids, "at": at, "restored_at": restoredAt}
		q.Changes(sqlFile("standing.sql"), params, func(key record.Key, change record.Change) { unread[key].Change = change })
	}
	q.rebuild(slices.Collect(maps.Values(unread)))
}

// Versions returns in order the version that stood as a range began, and those
// within it that changed a path with one of the prefixes or were a source's first sighting.
func (q *Reader) Versions(life *lifecycle.Life, within coverage.Interval, prefixes ...string) []*Object {
	first := q.Object(life, within.Since)
	if life.Reported {
		return []*Object{first}
	}
	asked := stretch{life, within.Since.UnixMicro(), within.Until.UnixMicro(), strings.Join(prefixes, "\x00")}
	if versions, cached := q.versions[asked]; cached {
		return slices.Clone(versions)
	}
	var changes []record.Change
	params := store.Params{
		"objects": store.Rows([][]any{store.KeyFields(life.Key)}), "since": asked.since, "until": asked.until, "prefixes": prefixes,
	}
	q.Changes(sqlFile("versions.sql"), params, func(_ record.Key, change record.Change) { changes = append(changes, change) })
	var later []*Object
	for _, change := range life.InOrder(changes) {
		if change.Time.After(within.Since) && !change.Time.After(within.Until) && !life.SameVersion(&change, &first.Change) {
			later = append(later, &Object{Change: change, Life: life})
		}
	}
	q.rebuild(later)
	q.versions[asked] = append([]*Object{first}, later...)
	return slices.Clone(q.versions[asked])
}

func (q *Reader) rebuild(objects []*Object) {
	if len(objects) == 0 {
		return
	}
	sightings := map[chain.ID]*record.Change{}
	for _, o := range objects {
		sightings[chain.IDOf(o.Life.Cluster, &o.Change)] = &o.Change
	}
	q.Try(func() error {
		bodies, err := chain.LoadWhole(q.Ctx, q.DB, sightings)
		for i := 0; err == nil && i < len(objects); i++ {
			// A version that cannot be rebuilt says nothing.
			objects[i].Body, _ = bodies.Whole(chain.IDOf(objects[i].Life.Cluster, &objects[i].Change))
		}
		return err
	})
}
