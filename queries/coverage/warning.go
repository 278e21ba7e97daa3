package coverage

import (
	"context"
	"strings"
	"time"

	"github.com/fleetline/fleetline/schema/store"
)

// The newest of each problem stands for the others.
const warningsSQL = `SELECT cluster, problem, since, until, message FROM warnings
WHERE cluster = {cluster:String} AND until >= fromUnixTimestamp64Micro({since:Int64}) AND since <= fromUnixTimestamp64Micro({until:Int64})
ORDER BY until DESC, cluster, problem
LIMIT 1 BY cluster, problem`

// Problems lists what a warning can be about.
var Problems = []string{
	"watch-failing", "batches-missing", "spool-full", "two-shippers", "two-clusters",
	"reinstalled", "restored", "clock-off", "clock-went-back",
}

// Warning is a row of the warnings view.
type Warning struct {
	Cluster string    `json:"cluster"`
	Problem string    `json:"problem"`
	Since   time.Time `json:"since"`
	Until   time.Time `json:"until"`
	Message string    `json:"message"`
}

// Warnings returns those of a cluster, or of all if it is "", that touch a range. The latest come first.
func Warnings(ctx context.Context, db *store.Store, cluster string, within Interval) ([]Warning, error) {
	params := store.Params{"cluster": cluster, "since": within.Since.UnixMicro(), "until": within.Until.UnixMicro()}
	sql := warningsSQL
	if cluster == "" {
		sql = strings.Replace(sql, "cluster = {cluster:String}", "true", 1)
	}
	warnings, err := store.Select(ctx, db, sql, params, func(w *Warning) []any {
		return []any{&w.Cluster, &w.Problem, &w.Since, &w.Until, &w.Message}
	})
	return append([]Warning{}, warnings...), err
}
