package cases

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/answer/timeline"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
)

func TestATimelineShowsARecordedEventOnceThoughATableHasItToo(t *testing.T) {
	t.Parallel()
	f := played(t, `1 create Deployment.apps/hub/importer
100 event Deployment.apps/hub/importer type=Normal reason=Noted | managed cluster e1 is deleting
200 end`)
	row := record.Event{
		UID: record.RowUID + "table-000001", ResourceVersion: "1", Regarding: parseRef("Deployment.apps/hub/importer"), Type: "Normal",
		Reason: "Noted", Message: "managed cluster e1 is deleting", Count: 1, SlackSeconds: 60, FirstSlackSeconds: 60,
		First: zero.Add(130 * time.Second), Last: zero.Add(130 * time.Second),
	}
	f.write(t, map[string]*record.Batch{hub: {Events: []record.Event{row}}})
	for _, name := range []string{"Deployment.apps/hub/importer", "ManagedCluster.cluster.open-cluster-management.io/e1"} {
		window := coverage.Interval{Since: zero, Until: zero.Add(time.Hour)}
		remarks, err := timeline.ListRemarks(t.Context(), f.db, record.Key{Cluster: hub, Ref: parseRef(name)}, window)
		require.NoError(t, err)
		require.Len(t, remarks, 1, name)
		assert.Equal(t, zero.Add(100*time.Second), remarks[0].Time)
	}
}
