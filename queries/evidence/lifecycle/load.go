package lifecycle

import (
	"context"
	"embed"
	"maps"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/mention"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

//go:embed *.sql
var sqlFiles embed.FS
var sqlFile = store.ParseSQL(sqlFiles)

const (
	milestonesSQL = "SELECT " + store.ChangeColumns + " FROM milestones FINAL WHERE " + store.NameIn
	// A last row says whether there are requests, which saves a query in every round.
	kindsSQL = "SELECT api_group, kind, minIf(plural, plural != ''), false FROM kind_names GROUP BY api_group, kind " +
		"UNION ALL SELECT '', '', '', toBool(count() > 0) FROM request_records"
)

// Slack is how long a controller may take to react to an object's going.
const Slack = 5 * time.Second

// Loader fills a World.
type Loader struct {
	*World
	db *store.Store
}

// NewLoader returns a loader with an empty world.
func NewLoader(ctx context.Context, db *store.Store, known *catalogue.Catalogue) (Loader, error) {
	l := Loader{newWorld(known), db}
	var k record.KindNames
	var audited bool
	return l, db.Scan(ctx, kindsSQL, nil, []any{&k.Group, &k.Kind, &k.Plural, &audited}, func() {
		l.kinds[spelling(record.Ref{Group: k.Group, Kind: k.Kind})], l.Audited = k, l.Audited || audited
	})
}

// AddSubjects reads some names, and every name whose conclusions can depend on them
// through what Kubernetes itself ties together. It returns those that were no subjects before.
func (l Loader) AddSubjects(ctx context.Context, names []record.Key) (added []record.Key, err error) {
	for {
		var fresh []record.Key
		for _, key := range names {
			if name := key.WithoutUID(); !l.subjects[name] {
				fresh, l.subjects[name] = append(fresh, name), true
			}
		}
		if len(fresh) == 0 {
			return added, l.readComplaints(ctx, added)
		}
		added = append(added, fresh...)
		if names, err = l.surround(ctx, fresh); err != nil {
			return nil, err
		}
	}
}

// surround reads names with what they hang on, and returns the names that share a deletion with them.
func (l Loader) surround(ctx context.Context, names []record.Key) ([]record.Key, error) {
	if err := l.Read(ctx, names); err != nil {
		return nil, err
	}
	var lives []*Life
	var above, involved []record.Key
	var hints, links [][]any
	for _, name := range names {
		if meant, differs := l.aliases[name]; differs {
			involved = append(involved, meant)
		}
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

	hinted, err := store.Select(ctx, l.db, sqlFile("leaving.sql"), store.Params{"hints": store.Rows(hints)}, store.KeyColumns)
	above = append(above, hinted...)
	for _, name := range above {
		l.above[name] = true
	}
	if err == nil {
		err = l.Read(ctx, above)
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
	members, err := store.Select(ctx, l.db, sqlFile("members.sql"), store.Params{"links": store.Rows(links)}, store.KeyColumns)
	return append(involved, members...), err
}

// Read adds the names that are not there yet, without their surroundings.
// Coverage comes first: read later, it could vouch for a time whose records were missed.
func (l Loader) Read(ctx context.Context, keys []record.Key) error {
	sightings := map[record.Key]map[string][]record.Change{}
	var clusters []string
	for _, key := range keys {
		if _, known := l.names[key.WithoutUID()]; !known {
			sightings[key.WithoutUID()] = map[string][]record.Change{}
		}
		clusters = append(clusters, key.Cluster)
	}
	if err := l.ReadCoverage(ctx, clusters...); err != nil || len(sightings) == 0 {
		return err
	}
	names := slices.Collect(maps.Keys(sightings))
	var mentions map[record.Key][]mention.Mention
	err := store.Together(func() (err error) {
		mentions, err = mention.Of(ctx, l.db, l.Catalogue, names)
		return err
	}, func() error { return l.readMilestones(ctx, names, sightings) })
	if err != nil {
		return err
	}
	requests, err := l.readRequests(ctx, sightings)
	if err != nil {
		return err
	}
	for name, byUID := range sightings {
		ungrouped := name
		ungrouped.Group = ""
		l.add(name, byUID, l.meant(name, mentions[ungrouped]), requests[name])
	}
	return nil
}

func (l Loader) readMilestones(ctx context.Context, names []record.Key, into map[record.Key]map[string][]record.Change) error {
	return l.db.EachChange(ctx, milestonesSQL, store.ByName(names), func(key record.Key, change record.Change) {
		if !change.IsNamespace() {
			change.Patch = nil
		}
		into[key.WithoutUID()][key.UID] = append(into[key.WithoutUID()][key.UID], change)
	})
}

// ReadCoverage adds the coverage of the clusters that are not there yet.
func (l Loader) ReadCoverage(ctx context.Context, clusters ...string) error {
	var unread []string
	for _, cluster := range clusters {
		if _, known := l.fleet[cluster]; !known {
			unread, l.fleet[cluster] = append(unread, cluster), nil
		}
	}
	if len(unread) == 0 {
		return nil
	}
	fleet, err := coverage.Load(ctx, l.db, unread...)
	maps.Copy(l.fleet, fleet)
	return err
}
