package basis

import (
	"context"
	"embed"
	"fmt"

	"github.com/fleetline/fleetline/queries/answer/overview"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/store"
)

//go:embed *.sql
var sqlFiles embed.FS
var sqlFile = store.ParseSQL(sqlFiles)

// elsewhere tells of the findings that involve the one chosen cluster, and that a filter leaves out since their subject is on its hub.
func (r *reading) elsewhere(ctx context.Context, db *store.Store) ([]string, error) {
	filtered := r.Cluster != "" || r.Clusters != overview.Clusters{}
	if !filtered || len(r.chosen) != 1 || r.Changes || len(r.Kinds) > 0 || r.Namespace != "" {
		return nil, nil
	}
	params := store.Params{
		"cluster": r.chosen[0].name, "since": r.bounds.Since.UnixMicro(), "until": r.bounds.Until.UnixMicro(),
		// The other types mention another cluster only to compare with it.
		"type": r.Type, "types": []string{finding.Stall, finding.Drift, finding.Prune},
	}
	var hubs []string
	var hub string
	var count, total uint64
	err := db.Scan(ctx, sqlFile("elsewhere.sql"), params, []any{&hub, &count}, func() { hubs, total = append(hubs, hub), total+count })
	if total == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf("The cluster %s is involved in %s listed under %s. Ask about that too.",
		r.chosen[0].name, wording.Count(total, "finding"), wording.List(hubs))}, err
}
