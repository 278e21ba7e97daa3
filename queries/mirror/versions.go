package mirror

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/history/chain"
	"github.com/fleetline/fleetline/queries/inquiry"
	"github.com/fleetline/fleetline/queries/lifecycle"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

var (
	//go:embed versions.sql
	versionsSQL string
	//go:embed relevant.sql
	relevantSQL string
)

// maxVersions bounds the history of one object that is compared.
const maxVersions = 500

func onlyRelevant(sql string) string { return strings.Replace(sql, "$relevant", relevantSQL, 1) }

// lives returns the recorded objects under a name that has been read. Events alone say too little to compare.
func (l *loader) lives(name record.Key) []*lifecycle.Life {
	return slices.DeleteFunc(slices.Clone(l.World.Lives(name)), func(life *lifecycle.Life) bool { return life.Reported })
}

func (l *loader) readLives(names []record.Key) {
	l.Try(func() error { return l.World.Read(l.Ctx, names) })
}

// readVersions fills l.versions for some names of catalogued kinds.
func (l *loader) readVersions(names []record.Key) { l.readInto(l.versions, names, l.compared) }

// readInto adds the versions that changed one of some paths, in a few queries for all the names.
func (l *loader) readInto(versions map[record.Key][]*Version, names []record.Key, paths pathsByKind) {
	l.readLives(names)
	var unread []record.Key
	for _, name := range names {
		if _, read := versions[name]; !read && len(l.lives(name)) > 0 {
			versions[name], unread = nil, append(unread, name)
		}
	}
	changes := map[record.Key][]record.Change{}
	for params := range store.Names(unread) {
		params["prefixes"], params["limit"] = paths.param(), maxVersions
		l.Try(func() error {
			return l.DB.EachChange(l.Ctx, "SELECT "+store.ChangeColumns+"\n"+onlyRelevant(versionsSQL), params, func(key record.Key, change record.Change) {
				changes[key] = append(changes[key], change)
			})
		})
	}
	var all []*Version
	for _, name := range unread {
		for _, life := range l.lives(name) {
			versions[name] = append(versions[name], versionsOf(life, changes[life.Key])...)
		}
		all = append(all, versions[name]...)
	}
	l.Try(func() error { return l.rebuild(all) })
}

func versionsOf(life *lifecycle.Life, changes []record.Change) []*Version {
	changes = life.InOrder(changes)
	versions, until := make([]*Version, len(changes)), record.MaxTime
	if life.Gone != nil {
		until = life.Gone.Latest
	}
	for i, change := range slices.Backward(changes) {
		during := coverage.Interval{Since: coverage.Earlier(change.Time, until), Until: until}
		versions[i], until = &Version{&inquiry.Object{Change: change, Life: life}, during}, during.Since
	}
	return versions
}

func (l *loader) rebuild(versions []*Version) error {
	sightings := map[chain.ID]*record.Change{}
	for _, v := range versions {
		sightings[chain.IDOf(v.Life.Cluster, &v.Change)] = &v.Change
	}
	bodies, err := chain.Load(l.Ctx, l.DB, sightings)
	if err == nil {
		err = bodies.Resolve(l.Ctx, l.DB, slices.Collect(maps.Keys(sightings)))
	}
	for i := 0; err == nil && i < len(versions); i++ {
		// A version that cannot be rebuilt says nothing.
		versions[i].Body, _ = bodies.Whole(chain.IDOf(versions[i].Life.Cluster, &versions[i].Change))
	}
	return err
}
