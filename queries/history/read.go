package history

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/history/chain"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

var (
	//go:embed positions.sql
	positionsSQL string
	//go:embed opening.sql
	openingSQL string
	//go:embed uids.sql
	uidsSQL string
	//go:embed changes.sql
	changesSQL string
)

// position is a version's place under its name. The zero position is before them all.
type position struct {
	UID             string `json:"uid"`
	Deleted         bool   `json:"deleted,omitempty"`
	Moment          int64  `json:"moment,omitempty"`
	ResourceVersion string `json:"rv"`
}

// endOf is the position after every version of one object.
func endOf(uid string) position { return position{UID: uid, Deleted: true, Moment: math.MaxInt64} }

// window selects the positions that come after one. With backward set, it goes the other way, and the zero position is the end.
type window struct {
	since, until time.Time
	after        position
	backward     bool
	limit        int
}

// subject reads the versions under one name.
type subject struct {
	db  *store.Store
	key record.Key
}

func (s subject) params(uid string) store.Params {
	k := s.key
	return store.Params{"cluster": k.Cluster, "group": k.Group, "kind": k.Kind, "namespace": k.Namespace, "name": k.Name, "uid": uid}
}

func (s subject) id(p position) chain.ID {
	key := s.key
	key.UID = p.UID
	return chain.ID{Key: key, ResourceVersion: p.ResourceVersion, Deleted: p.Deleted}
}

func (s subject) positions(ctx context.Context, w window) ([]position, error) {
	params := s.params(s.key.UID)
	// Stored times are whole microseconds, so the start is rounded up.
	params["since"], params["until"] = w.since.Add(time.Microsecond-1).UnixMicro(), int64(math.MaxInt64)
	if !w.until.IsZero() {
		params["until"] = w.until.UnixMicro()
	}
	params["after_uid"], params["after_deleted"] = w.after.UID, w.after.Deleted
	params["after_moment"], params["after_version"] = w.after.Moment, w.after.ResourceVersion
	params["backward"], params["limit"] = w.backward, w.limit
	columns := func(p *position) []any { return []any{&p.UID, &p.Deleted, &p.Moment, &p.ResourceVersion} }
	if w.after == (position{}) && !w.backward {
		var uids []string
		var opening []position
		err := store.Together(func() (err error) {
			uids, err = store.Column[string](ctx, s.db, uidsSQL, params)
			return err
		}, func() (err error) {
			opening, err = store.Select(ctx, s.db, openingSQL, params, columns)
			return err
		})
		// Another may have arrived between the two.
		if err != nil || len(uids) == 1 && !slices.ContainsFunc(opening, func(p position) bool { return p.UID != uids[0] }) {
			return opening, err
		}
	}
	return store.Select(ctx, s.db, positionsSQL, params, columns)
}

// sightings returns the best sighting at each position that has one.
func (s subject) sightings(ctx context.Context, positions []position) (map[chain.ID]record.Change, error) {
	byID := make(map[chain.ID]record.Change, len(positions))
	for _, tuples := range store.Tuples(positions, func(p position) []any { return s.id(p).Fields() }) {
		err := s.db.EachChange(ctx, "SELECT "+store.ChangeColumns+"\n"+changesSQL, store.Params{"versions": tuples},
			func(key record.Key, change record.Change) {
				id := chain.IDOf(key.Cluster, &change)
				if best, seen := byID[id]; !seen || cmp.Or(cmp.Compare(change.Rank(), best.Rank()), cmp.Compare(best.Source, change.Source)) > 0 {
					byID[id] = change
				}
			})
		if err != nil {
			return nil, err
		}
	}
	return byID, nil
}

// changes is sightings for positions that have just been read.
func (s subject) changes(ctx context.Context, positions []position) ([]record.Change, error) {
	byID, err := s.sightings(ctx, positions)
	if err != nil {
		return nil, err
	}
	changes := make([]record.Change, len(positions))
	for i, p := range positions {
		var stored bool
		if changes[i], stored = byID[s.id(p)]; !stored {
			return nil, fmt.Errorf("version %s was removed while it was being read; try again", p.ResourceVersion)
		}
	}
	return changes, nil
}

// chains reads what is needed to rebuild the changes, and some more versions.
func (s subject) chains(ctx context.Context, changes []record.Change, more ...chain.ID) (*chain.Set, error) {
	sightings := make(map[chain.ID]*record.Change, len(changes))
	for i := range changes {
		id := chain.IDOf(s.key.Cluster, &changes[i])
		sightings[id], more = &changes[i], append(more, id)
	}
	set, err := chain.Load(ctx, s.db, sightings)
	if err != nil {
		return nil, err
	}
	return set, set.Resolve(ctx, s.db, more)
}

// contents is changes and chains at once.
func (s subject) contents(ctx context.Context, positions []position, more ...chain.ID) (changes []record.Change, set *chain.Set, err error) {
	ids := make([]chain.ID, len(positions))
	for i, p := range positions {
		ids[i] = s.id(p)
	}
	err = store.Together(func() (err error) {
		changes, err = s.changes(ctx, positions)
		return err
	}, func() (err error) {
		set, err = chain.LoadKeyframes(ctx, s.db, ids)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	for i := range changes {
		set.Link(ids[i], &changes[i])
	}
	return changes, set, set.Resolve(ctx, s.db, append(ids, more...))
}
