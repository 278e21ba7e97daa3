package imports

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/services/demo/fleet"
	"github.com/fleetline/fleetline/tests/support/binary"
)

func TestAHoleBetweenJoinedRecordingsIsAGapAndNoSilence(t *testing.T) {
	t.Parallel()
	binary.Start(t, "serve").AwaitReady()
	ended, resumed := start.Add(time.Hour), start.Add(90*time.Minute)
	var file strings.Builder
	write := func(action string, at time.Time, object []byte) {
		fmt.Fprintf(&file, `{"observedAt":%q,"type":%q,"object":%s}`+"\n", at.Format(time.RFC3339Nano), action, object)
	}
	live := map[string][]byte{}
	_, err := fleet.New(fleet.Config{Seed: 1, Clusters: 1, Start: start, Length: 2 * time.Hour, Thinning: 2,
		Watch: func(action string, at time.Time, object []byte) {
			if uid := gjson.GetBytes(object, "metadata.uid").Str; at.After(resumed) {
				for _, uid := range slices.Sorted(maps.Keys(live)) {
					write("ADDED", resumed, live[uid])
				}
				clear(live)
			} else if live[uid] = object; action == "DELETED" {
				delete(live, uid)
			}
			if at.Before(ended) || at.After(resumed) {
				write(action, at, object)
			}
		}})
	require.NoError(t, err)

	assert.Contains(t, load(t, save(t, file.String(), 2*time.Hour)), "listed again")
	assert.Empty(t, rows(t, "SELECT summary FROM findings"))
	assert.Equal(t, []string{"2,0"}, rows(t, "SELECT count(), countIf(since < '2026-03-02 11:30:00' AND "+
		"until > '2026-03-02 11:00:00') FROM coverage WHERE has(watched, 'Lease.coordination.k8s.io')"))
}
