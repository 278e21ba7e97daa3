package history

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/chain"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

//go:embed *.sql
var sqlFiles embed.FS
var sqlFile = store.ParseSQL(sqlFiles)

// Snapshot is an object as it was at some time.
type Snapshot struct {
	Subject record.Key `json:"subject"`
	At      time.Time  `json:"at"`
	// Version has the whole Object, or else a Problem.
	Version Version `json:"version"`
	// Notes say what is not known.
	Notes []string `json:"notes"`
}

// At returns the object that had the name at some time. If there is none to show, the error is an *Absent.
func At(ctx context.Context, db *store.Store, key record.Key, at time.Time) (Snapshot, error) {
	s, err := newSubject(ctx, db, key)
	if err != nil {
		return Snapshot{}, err
	}
	m, err := s.standing(ctx, at)
	if err != nil {
		return Snapshot{}, err
	}
	chains, err := s.chains(ctx, []record.Change{*m.last})
	if err != nil {
		return Snapshot{}, fmt.Errorf("rebuilding %s: %w", key.Ref, err)
	}
	snapshot := Snapshot{Subject: key, At: m.at, Version: describe(m.last), Notes: m.doubts()}
	if snapshot.Version.Object, err = chains.Whole(chain.IDOf(key.Cluster, m.last)); err != nil {
		snapshot.Version.Problem = err.Error()
	}
	return snapshot, nil
}

// standing finds the version that stood at some time, as the last of its neighbours. If there is none, the error is an *Absent.
func (s subject) standing(ctx context.Context, at time.Time) (*neighbours, error) {
	m, err := s.moment(ctx, at.UTC())
	if err != nil {
		return nil, fmt.Errorf("reading the history of %s: %w", s.key.Ref, err)
	}
	absent := m.absence()
	if absent == nil {
		return m, nil
	}
	expiry, err := coverage.Expired(ctx, s.db, s.key.Cluster)
	if expiry.Holds(s.key.Cluster, at) {
		absent = &Absent{Subject: s.key, At: m.at, Reason: Expired, NextRecorded: absent.NextRecorded, Notes: []string{}}
	}
	return nil, cmp.Or(err, error(absent))
}

func (s subject) moment(ctx context.Context, at time.Time) (*neighbours, error) {
	fleet, err := coverage.Load(ctx, s.db, s.key.Cluster)
	if err != nil {
		return nil, err
	}
	m := &neighbours{key: s.key, at: at, coverage: fleet[s.key.Cluster]}

	var last position
	// A window reads the zero time as no bound at all.
	if !at.IsZero() {
		if m.last, last, err = s.first(ctx, window{until: at, backward: true}); err != nil {
			return nil, err
		}
	}
	if m.next, _, err = s.first(ctx, window{after: last}); err != nil || m.last == nil {
		return m, err
	}

	nextIsSameObject := m.next != nil && m.next.UID == last.UID && s.positionOf(m.next).Restores == last.Restores
	if last.Deleted {
		if nextIsSameObject {
			if m.next, _, err = s.first(ctx, window{after: endOf(last)}); err != nil {
				return nil, err
			}
		}
		best, err := s.bestDeletion(ctx, m.last)
		if !best.Time.After(at) {
			m.last = best
		}
		return m, err
	}
	if nextIsSameObject && m.next.Deleted() {
		if m.next, err = s.bestDeletion(ctx, m.next); err != nil {
			return nil, err
		}
	}
	return m, s.db.Scan(ctx, sqlFile("sightings.sql"), s.params(last.UID), []any{&m.sources, &m.lastSeen}, nil)
}

// bestDeletion returns the best dated record of the same object's deletion.
func (s subject) bestDeletion(ctx context.Context, deletion *record.Change) (*record.Change, error) {
	best := deletion
	err := s.db.EachChange(ctx, sqlFile("deletion.sql"), s.params(deletion.UID),
		func(_ record.Key, c record.Change) {
			if s.restores.Before(&c) == s.restores.Before(deletion) && c.Rank() > best.Rank() {
				best = &c
			}
		})
	return best, err
}

// first returns the first version in a window, or nil.
func (s subject) first(ctx context.Context, w window) (*record.Change, position, error) {
	w.limit = 1
	positions, err := s.positions(ctx, w)
	if err != nil || len(positions) == 0 {
		return nil, position{}, err
	}
	changes, err := s.changes(ctx, positions)
	if err != nil {
		return nil, position{}, err
	}
	return &changes[0], positions[0], nil
}
