package recordings

import (
	"cmp"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/analysis"
	"github.com/fleetline/fleetline/queries/lookup"
	"github.com/fleetline/fleetline/queries/why"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestMain(m *testing.M) { storetest.Run(m) }

var eventRow = regexp.MustCompile(`^(\S+) +(\S+) +(\S+) +(\S+) +deployment/(\S+) +(.*)$`)

func TestEventsAloneExplainTheSlowDetach(t *testing.T) {
	table, err := os.ReadFile(cmp.Or(os.Getenv("FLEETLINE_TEST_INCIDENTS"), "../../../shared/incidents") + "/slow-detach-events.txt")
	if err != nil {
		t.Skipf("no Events (%v); FLEETLINE_TEST_INCIDENTS names their folder", err)
	}
	var batch record.Batch
	for i, row := range strings.Split(strings.TrimSpace(string(table)), "\n") {
		// It was pasted from a web page, with spaces that do not break.
		cells := eventRow.FindStringSubmatch(strings.Join(strings.Fields(row), " "))
		require.NotNil(t, cells, row)
		age, err := time.ParseDuration(cells[2])
		require.NoError(t, err)
		at := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC).Add(-age)
		batch.Events = append(batch.Events, record.Event{
			UID: strconv.Itoa(i), Type: cells[3], Reason: cells[4], Message: cells[6], Count: 1, First: at, Last: at,
			Regarding: record.Ref{Group: "apps", Kind: "Deployment", Namespace: cells[1], Name: cells[5]},
		})
	}
	db := storetest.Open(t)
	require.NoError(t, db.Write(t.Context(), map[string]*record.Batch{"hub": &batch}))
	require.NoError(t, analysis.New(db, analysis.Settings{}).Pass(t.Context()))

	assert.ElementsMatch(t, []string{
		"stall ManagedCluster cnfdf17 290", "race Secret cnfdf17-import 0", "race ServiceAccount cnfdf17-bootstrap-sa 0",
		"race ClusterRole system:open-cluster-management:managedcluster:bootstrap:cnfdf17 0",
		"race ClusterRoleBinding system:open-cluster-management:managedcluster:bootstrap:cnfdf17 0",
	}, storetest.Rows(t, db, "SELECT type, kind, name, duration_seconds FROM findings"))
	assert.Empty(t, storetest.Rows(t, db, "SELECT name FROM recreations"))

	name, err := lookup.Find(t.Context(), db, lookup.Request{Name: "managedcluster/cnfdf17"})
	require.NoError(t, err)
	story, err := why.Explain(t.Context(), db, name, time.Time{})
	require.NoError(t, err)
	t.Log("\n" + story.Text(120))
	for _, text := range []string{
		"FORCED after 4m50s", "forced-after-timeout", "9 ManifestWorks and 3 ManagedClusterAddOns", "Nothing was reported for 4m47s",
		"revoked the agent's right to renew it at +1s", "the work agent on cnfdf17", "there is no data from cnfdf17", "4 races beside it",
	} {
		assert.Contains(t, story.Text(1000), text)
	}
}
