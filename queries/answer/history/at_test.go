package history_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/queries/answer/history"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// instant expects an object or a reason, and a part of each note.
type instant struct {
	at     float64
	object string
	reason history.Reason
	says   string
	notes  []string
}

func requireInstants(t *testing.T, instants []instant, batches ...record.Batch) {
	t.Helper()
	beforeAndAfterMerges(t, func(db *store.Store) {
		for _, want := range instants {
			snapshot, err := history.At(t.Context(), db, widget, second(want.at))
			notes := snapshot.Notes
			if want.reason == "" {
				require.NoError(t, err, "at %v", want.at)
				require.Equal(t, canonical(t, want.object), string(snapshot.Version.Object), "at %v", want.at)
			} else {
				var absent *history.Absent
				require.ErrorAs(t, err, &absent, "at %v", want.at)
				require.Equal(t, want.reason, absent.Reason, "at %v", want.at)
				require.ErrorContains(t, err, want.says)
				notes = absent.Notes
			}
			require.NotNil(t, notes)
			require.True(t, slices.EqualFunc(notes, want.notes, strings.Contains), "at %v: %q", want.at, notes)
		}
	}, batches...)
}

func TestAtFollowsANameThroughItsLives(t *testing.T) {
	old, renewed := life{"z", 5}, life{"a", 30}
	s := newSource(t, "run", 0)
	s.see(track.Added, 5.5, old.sized(1, 1))
	s.see(track.Modified, 10, old.sized(2, 2))
	s.see(track.Deleted, 20, old.sized(3, 2))
	s.see(track.Added, 30, renewed.sized(4, 7))
	s.cover(0, 40)
	requireInstants(t, []instant{
		{at: -1, reason: history.NotRecorded, says: "was not yet recorded", notes: []string{"coverage begins at 2026-03-01T23:59:00Z"}},
		{
			at: 5.25, reason: history.DidNotExist,
			says: "did not exist at 2026-03-01T23:59:05.25Z; its next version is at --at 2026-03-01T23:59:05.5Z",
		},
		{at: 5.5, object: old.sized(1, 1)},
		{at: 19.5, object: old.sized(2, 2)},
		{at: 20, reason: history.Deleted, says: "Widget shop/Gear had been deleted at 2026-03-01T23:59:20Z"},
		{at: 40, object: renewed.sized(4, 7)},
		{at: 41, object: renewed.sized(4, 7), notes: []string{"coverage ends at 2026-03-01T23:59:40Z"}},
	}, s.Batch)
}

func TestAtSaysWhatAGapHides(t *testing.T) {
	l, s := life{"u", -100}, newSource(t, "run", 0)
	s.see(track.Listed, 0, l.sized(1, 1))
	s.observe(track.Sighting{Action: track.Listed, At: second(20), NotBefore: second(10)}, l.sized(5, 2))
	s.listNothing(30, 40)
	s.cover(0, 10)
	s.cover(20, 30)
	s.cover(40, 50)
	requireInstants(t, []instant{
		{at: -50, reason: history.NotRecorded, says: "was not yet recorded"},
		{at: 5, object: l.sized(1, 1)},
		{
			at: 15, object: l.sized(1, 1),
			notes: []string{"gap from 2026-03-01T23:59:10Z to 2026-03-01T23:59:20Z", "Version 5 was written between"},
		},
		{at: 25, object: l.sized(5, 2)},
		{at: 35, object: l.sized(5, 2), notes: []string{"gap", "It was deleted between"}},
		{at: 45, reason: history.Deleted, says: "deleted between 2026-03-01T23:59:30Z and 2026-03-01T23:59:40Z"},
		{at: 55, reason: history.Deleted, notes: []string{"Another object may have had the name"}},
	}, s.Batch)
}

func TestAtKnowsOfADeletionThatNoSourceSaw(t *testing.T) {
	l, before, after := life{"u", 1}, newSource(t, "before", 0), newSource(t, "after", 20)
	before.see(track.Added, 1, l.sized(1, 1))
	before.cover(0, 10)
	after.cover(21, 30)
	requireInstants(t, []instant{
		{at: 15, object: l.sized(1, 1), notes: []string{"coverage ends at 2026-03-01T23:59:10Z"}},
		{at: 25, reason: history.Deleted, says: "between 2026-03-01T23:59:10Z and 2026-03-01T23:59:21Z", notes: []string{"a later list"}},
	}, before.Batch, after.Batch)
}

func TestAtDoesNotShowAnObjectThatHadBeenReplaced(t *testing.T) {
	old, renewed := life{"z", 1}, life{"a", 15}
	before, after := newSource(t, "before", 0), newSource(t, "after", 20)
	before.see(track.Added, 1, old.sized(1, 1))
	before.cover(0, 10)
	after.see(track.Listed, 20, renewed.sized(9, 2))
	after.cover(20, 30)
	requireInstants(t, []instant{
		{at: 5, object: old.sized(1, 1)},
		{at: 12, object: old.sized(1, 1), notes: []string{"coverage ends", "another object had the name"}},
		{at: 17, reason: history.NotRecorded},
		{at: 25, object: renewed.sized(9, 2)},
	}, before.Batch, after.Batch)
}

func TestAtTrustsOnlyTheSilenceOfASourceThatSawTheObject(t *testing.T) {
	l, saw, partial := life{"u", 1}, newSource(t, "saw", 0), newSource(t, "partial", 0)
	saw.see(track.Added, 1, l.sized(1, 1))
	saw.cover(0, 10)
	partial.cover(0, 30)
	requireInstants(t, []instant{{at: 20, object: l.sized(1, 1), notes: []string{"coverage ends"}}}, saw.Batch, partial.Batch)
}

func TestAtPrefersTheDeletionThatWasSeen(t *testing.T) {
	l, steady, late := life{"u", 1}, newSource(t, "steady", 0), newSource(t, "late", 0)
	late.see(track.Added, 1, l.sized(1, 1))
	late.listNothing(1.5, 30)
	steady.see(track.Added, 1, l.sized(1, 1))
	steady.see(track.Deleted, 3, l.sized(3, 1))
	steady.cover(0, 40)
	const says = "had been deleted at 2026-03-01T23:59:03Z; leave out --at"
	requireInstants(t, []instant{
		{at: 2, object: l.sized(1, 1)},
		{at: 10, reason: history.Deleted, says: says},
		{at: 35, reason: history.Deleted, says: says},
	}, steady.Batch, late.Batch)
}

func TestAtNoticesALostVersion(t *testing.T) {
	l, s := life{"u", 1}, newSource(t, "run", 0)
	s.see(track.Added, 1, l.sized(1, 1))
	s.see(track.Modified, 2, l.sized(2, 2))
	s.see(track.Modified, 3, l.sized(3, 3))
	s.Changes = slices.Delete(s.Changes, 1, 2)
	s.cover(0, 10)
	requireInstants(t, []instant{{at: 2.5, object: l.sized(1, 1), notes: []string{"Version 2 came after this one and is not stored"}}},
		s.Batch)
	beforeAndAfterMerges(t, func(db *store.Store) {
		snapshot, err := history.At(t.Context(), db, widget, second(4))
		require.NoError(t, err)
		require.Nil(t, snapshot.Version.Object)
		require.Contains(t, snapshot.Version.Problem, "it builds on version 2")
	}, s.Batch)
}

func TestAtSaysWhenAVersionIsDatedOnlyToTheSecond(t *testing.T) {
	l, s := life{"u", 1}, newSource(t, "run", 0)
	s.see(track.Added, 8, l.sized(1, 1))
	s.cover(0, 10)
	requireInstants(t, []instant{
		{at: 0.5, reason: history.DidNotExist},
		{at: 1.5, object: l.sized(1, 1), notes: []string{"dated only to the second"}},
		{at: 2, object: l.sized(1, 1)},
	}, s.Batch)
}

func TestAtFollowsAChainAcrossAPowerOfTen(t *testing.T) {
	l, s := life{"u", 1}, newSource(t, "run", 0)
	for i, version := range []int{7, 9, 10, 99, 100, 1000} {
		s.see(track.Modified, float64(i+1), l.sized(version, version))
	}
	s.cover(0, 10)
	require.Nil(t, s.Changes[5].Keyframe)
	requireInstants(t, []instant{{at: 7, object: l.sized(1000, 1000)}}, s.Batch)
}
