package history_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/queries/answer/history"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/tests/support/suite"
)

// The object is changed, deleted and replaced. A restore undoes all that, and the cluster uses the same numbers again.
func restored(t *testing.T, prefix string, reused int) (before, after *source) {
	old, undone := life{"old", 0}, life{"undone", 5}
	before = newSource(t, record.WatchSource+"a", 0)
	before.see(track.Added, 1, old.sized(10, 1))
	before.see(track.Modified, 2, old.sized(12, 2))
	before.see(track.Modified, 3, old.sized(14, 3))
	before.see(track.Deleted, 4, old.sized(16, 3))
	before.see(track.Added, 5, undone.sized(18, 4))
	before.cover(0, 6)
	after = newSource(t, prefix+"B", 10)
	after.see(track.Listed, 10, old.sized(10, 1))
	after.see(track.Modified, 11, old.sized(reused, 5))
	after.see(track.Modified, 12, old.sized(15, 6))
	after.cover(10, 20)
	return before, after
}

func TestHistoryAndObjectsFollowARestore(t *testing.T) {
	suite.FullOnly(t, "it makes thousands of queries")
	// A source that does not say which numbers were used before has no branch.
	for prefix, reused := range map[string]int{record.RestoredSource + "18-": 12, record.RestoredSource: 11} {
		before, after := restored(t, prefix, reused)
		beforeAndAfterMerges(t, func(db *store.Store) {
			want := []string{"create old 10", "update old 12", "update old 14", "delete old 16", "create undone 18",
				"baseline old 10", fmt.Sprint("update old ", reused), "update old 15"}
			for _, limit := range []int{0, 1, 3} {
				var got []string
				versions := allPages(t, db, widget, history.Filter{Limit: limit})
				for _, v := range versions {
					got = append(got, fmt.Sprint(v.Op, " ", v.UID, " ", v.ResourceVersion, v.Problem))
				}
				require.Equal(t, want, got)
				assert.Contains(t, versions[2].Diff, "-  size: 2\n+  size: 3")
				assert.Contains(t, versions[7].Diff, "-  size: 5\n+  size: 6")
			}
			for at, size := range map[float64]int64{2.5: 2, 3.5: 3, 5.5: 4, 10.5: 1, 11.5: 5, 15: 6} {
				snapshot, err := history.At(t.Context(), db, widget, second(at))
				require.NoError(t, err, at)
				assert.Equal(t, size, gjson.GetBytes(snapshot.Version.Object, "spec.size").Int(), at)
				assert.Empty(t, snapshot.Notes, at)
			}
			assert.Equal(t, []string{"old 15"}, storetest.Rows(t, db, "SELECT uid, resource_version FROM objects"))

			detail, err := history.DetailAt(t.Context(), db, widget, second(15))
			var sizes []int64
			for ; err == nil && len(sizes) <= len(want); detail, err = history.DetailOf(t.Context(), db, widget, *detail.Earlier) {
				if sizes = append(sizes, gjson.GetBytes(detail.Version.Object, "spec.size").Int()); detail.Earlier == nil {
					break
				}
			}
			require.NoError(t, err)
			assert.Equal(t, []int64{6, 5, 1, 4, 3, 3, 2, 1}, sizes)
		}, after.Batch, before.Batch)
	}
}

func TestADeletionAfterARestoreIsNotTheUndoneOne(t *testing.T) {
	before, after := restored(t, record.RestoredSource+"18-", 12)
	after.see(track.Deleted, 13, life{"old", 0}.sized(16, 6))
	beforeAndAfterMerges(t, func(db *store.Store) {
		for at, deleted := range map[float64]float64{4.5: 4, 14: 13} {
			_, err := history.At(t.Context(), db, widget, second(at))
			var absent *history.Absent
			require.ErrorAs(t, err, &absent)
			assert.Equal(t, second(deleted), absent.DeletedAt)
		}
		assert.Empty(t, storetest.Rows(t, db, "SELECT uid FROM objects"))
	}, before.Batch, after.Batch)
}
