package imports

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetline/fleetline/tests/support/binary"
)

func detach(begun, ended string) string {
	const finalizer = "managedcluster-import-controller.open-cluster-management.io/"
	row := func(age, message string) string {
		return fmt.Sprintf("hub   %s   Normal   Noted   deployment/importer   %s\n", age, message)
	}
	return row(begun, "managed cluster e1 is deleting") + row(ended, "The manifest work e1/agent is force deleted") +
		row(ended, "The managed cluster e1 finalizer "+finalizer+"manifestwork-cleanup is removed") +
		row(ended, "The managed cluster e1 finalizer "+finalizer+"cleanup is removed") + row("<unknown>", "managed cluster e2 is deleting")
}

func TestAnAgeIsAnInterval(t *testing.T) {
	t.Parallel()
	binary.Start(t, "serve").AwaitReady()
	for cluster, ages := range map[string][2]string{"exact": {"5m30s", "30s"}, "minutes": {"25m", "20m"}, "hours": {"10h", "9h"}} {
		binary.Output(t, "import", "--cluster", cluster, save(t, detach(ages[0], ages[1]), 0))
	}
	assert.Equal(t, []string{"exact,300,second,true", "hours,0,interval,false", "minutes,240,interval,true"},
		rows(t, "SELECT cluster, duration_seconds, precision, stalled FROM deletions WHERE kind = 'ManagedCluster' ORDER BY cluster"))
	assert.Equal(t, []string{"interval,60", "interval,"}, rows(t, "SELECT precision, dateDiff('second', "+
		"earliest, time) FROM events WHERE cluster = 'minutes' AND message LIKE '%deleting' ORDER BY uid"))
}

func TestATableCountsOnceWhateverTimeItIsGiven(t *testing.T) {
	t.Parallel()
	binary.Start(t, "serve").AwaitReady()
	table := detach("5m30s", "30s")
	expect := func(taken time.Duration) {
		t.Helper()
		assert.Equal(t, []string{fmt.Sprint("5,1,", start.Add(taken-330*time.Second).Unix())},
			rows(t, "SELECT (SELECT count() FROM events), count(), toUnixTimestamp(min(start)) FROM findings"))
	}
	load(t, save(t, table, 0))
	load(t, save(t, "\n"+table, 30*24*time.Hour))
	expect(0)
	for _, taken := range []time.Duration{-20 * 24 * time.Hour, time.Hour, -20 * 24 * time.Hour} {
		load(t, save(t, table, 0), "--at", at(taken))
		expect(taken)
	}
}

func TestWhyTellsOfWhatEventsOnlyHangOn(t *testing.T) {
	t.Parallel()
	load(t, save(t, "$ kubectl get events -n shop\n3m   Warning   Rejected   servicemonitor/web   its token is a file\n", 0))
	assertSays(t, "ServiceMonitor/web", "-n shop", "No version", "its token is a file (Warning Rejected)")
}
