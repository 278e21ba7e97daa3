package lifecycle

import (
	"context"
	_ "embed"
	"maps"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

var (
	//go:embed members.sql
	membersSQL string
	//go:embed leaving.sql
	leavingSQL string
)

const (
	milestonesSQL = "SELECT " + store.ChangeColumns + " FROM milestones FINAL WHERE " + store.NameIn
	// Every CRD's group has a dot in it.
	crdNamesSQL = "SELECT concat(kind, '.', api_group), min(concat(plural, '.', api_group)) FROM kind_names " +
		"WHERE plural != '' AND api_group LIKE '%.%' GROUP BY kind, api_group"
)

// Slack is how long a controller may take to react to an object's going.
const Slack = 5 * time.Second

type loader struct {
	*World
	db *store.Store
}

// LoadNames reads some names' histories, without their surroundings.
func LoadNames(ctx context.Context, db *store.Store, names ...record.Key) (*World, error) {
	l := loader{newWorld(), db}
	return l.World, l.read(ctx, names)
}

// Load reads the touched names, and every name whose conclusions can depend on them.
func Load(ctx context.Context, db *store.Store, touched []record.Key) (*World, error) {
	l := loader{newWorld(), db}
	err := db.Each(ctx, store.Query{SQL: crdNamesSQL}, func(row store.Row) error {
		var kind, crd string
		err := row.Scan(&kind, &crd)
		l.crdNames[kind] = crd
		return err
	})
	subjects := map[record.Key]bool{}
	for err == nil {
		var fresh []record.Key
		for _, key := range touched {
			if name := key.WithoutUID(); !subjects[name] {
				fresh, subjects[name] = append(fresh, name), true
			}
		}
		if len(fresh) == 0 {
			break
		}
		touched, err = l.surround(ctx, fresh)
	}
	if err != nil {
		return nil, err
	}
	l.Subjects = slices.SortedFunc(maps.Keys(subjects), record.Key.Compare)
	return l.World, l.readComplaints(ctx)
}

// Closure adds to some names all that they are judged by, and all that those are judged by in turn.
func Closure(ctx context.Context, db *store.Store, names []record.Key) ([]record.Key, error) {
	for {
		world, err := Load(ctx, db, names)
		if err != nil {
			return nil, err
		}
		names = slices.Clone(world.Subjects)
		for name, lives := range world.names {
			if _, judged := slices.BinarySearchFunc(world.Subjects, name, record.Key.Compare); !judged && len(lives) > 0 {
				names = append(names, name)
			}
		}
		if len(names) == len(world.Subjects) {
			return names, nil
		}
	}
}

// surround reads names with what they hang on, and returns the names that share a deletion with them.
func (l loader) surround(ctx context.Context, names []record.Key) ([]record.Key, error) {
	if err := l.read(ctx, names); err != nil {
		return nil, err
	}
	var lives []*Life
	var above, involved []record.Key
	var hints, links [][]any
	for _, name := range names {
		for i, life := range l.names[name] {
			lives, above = append(lives, life), append(above, l.parentNames(life)...)
			if i > 0 {
				for _, hint := range Hints(life) {
					hints = append(hints, []any{life.Cluster, hint})
				}
			}
			if life.Requested == nil {
				continue
			}
			for _, link := range linksTo(life) {
				links = append(links, []any{life.Cluster, link, life.Requested.Earliest.Add(-Slack).UnixMicro()})
			}
			if IsManagedCluster(life.Ref) {
				involved = append(involved, record.Key{Cluster: life.Cluster, Ref: record.Ref{Kind: "Namespace", Name: life.Name}})
			}
		}
	}

	hinted, err := l.find(ctx, leavingSQL, "hints", hints)
	if err == nil {
		err = l.read(ctx, append(above, hinted...))
	}
	if err != nil {
		return nil, err
	}
	for _, life := range lives {
		for _, parent := range l.Parents(life) {
			if parent.Requested != nil && !life.Born.Earliest.After(parent.KnownUntil) && parent.Terminating().Duration() > 0 {
				involved = append(involved, parent.Key)
			}
		}
	}
	members, err := l.find(ctx, membersSQL, "links", links)
	return append(involved, members...), err
}

func (l loader) find(ctx context.Context, sql, param string, values [][]any) ([]record.Key, error) {
	var names []record.Key
	for _, tuples := range store.Tuples(values, func(fields []any) []any { return fields }) {
		found, err := store.Select(ctx, l.db, sql, store.Params{param: tuples}, store.KeyColumns)
		if err != nil {
			return nil, err
		}
		names = append(names, found...)
	}
	return names, nil
}

// read adds the names that are not there yet. Coverage comes first: read later, it could vouch for a time whose records were missed.
func (l loader) read(ctx context.Context, keys []record.Key) error {
	sightings := map[record.Key]map[string][]record.Change{}
	var clusters []string
	for _, key := range keys {
		if _, known := l.names[key.WithoutUID()]; !known {
			sightings[key.WithoutUID()] = map[string][]record.Change{}
		}
		if _, known := l.fleet[key.Cluster]; !known {
			clusters, l.fleet[key.Cluster] = append(clusters, key.Cluster), nil
		}
	}
	if len(clusters) > 0 {
		fleet, err := coverage.Load(ctx, l.db, clusters...)
		if err != nil {
			return err
		}
		maps.Copy(l.fleet, fleet)
	}
	for params := range store.Names(slices.Collect(maps.Keys(sightings))) {
		err := l.db.EachChange(ctx, milestonesSQL, params, func(key record.Key, change record.Change) {
			if !change.IsNamespace() {
				change.Patch = nil
			}
			sightings[key.WithoutUID()][key.UID] = append(sightings[key.WithoutUID()][key.UID], change)
		})
		if err != nil {
			return err
		}
	}
	for name, byUID := range sightings {
		l.add(name, byUID)
	}
	return nil
}
