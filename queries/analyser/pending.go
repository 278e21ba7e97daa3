package analyser

import (
	"context"
	"time"

	"github.com/fleetline/fleetline/schema/store"
)

const pendingSQL = `SELECT toString(cluster) AS name, dateDiff('millisecond', min(inserted_at), now64(6))
FROM touches WHERE inserted_at > fromUnixTimestamp64Micro({through:Int64}) GROUP BY name`

// Pending gives, for each cluster with records that the analyser has yet to read, how long the first of them has waited.
func Pending(ctx context.Context, db *store.Store) (map[string]time.Duration, error) {
	last, err := readCheckpoint(ctx, db)
	if err != nil {
		return nil, err
	}
	waits := map[string]time.Duration{}
	var cluster string
	var millis int64
	return waits, db.Scan(ctx, pendingSQL, store.Params{"through": last.Through}, []any{&cluster, &millis}, func() {
		waits[cluster] = time.Duration(millis) * time.Millisecond
	})
}
