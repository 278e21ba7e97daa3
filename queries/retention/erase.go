package retention

import (
	"context"
	"fmt"

	"github.com/fleetline/fleetline/schema/store"
)

// Asking the store keeps a table that is added later from being missed.
const clusterTablesSQL = `SELECT table FROM system.columns
WHERE database = currentDatabase() AND name = 'cluster'
    AND table IN (SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%MergeTree')
ORDER BY table`

// Erase removes every row of a cluster, and the quarantined messages that came on its subject. It returns how many there were.
// rejudge must have the analyser withdraw what it concluded of other clusters from those records.
func Erase(ctx context.Context, db *store.Store, cluster, subject string,
	rejudge func(context.Context, *store.Store) error,
) (rows uint64, err error) {
	tables, err := store.Column[string](ctx, db, clusterTablesSQL, nil)
	if err != nil {
		return 0, err
	}
	erase := func(ctx context.Context) error {
		// First, so that it holds even if the rest is cut short.
		if err := rejudge(ctx, db); err != nil {
			return err
		}
		for _, table := range append(tables, "quarantine_records") {
			params, condition := store.Params{"table": table, "value": cluster}, " WHERE cluster = {value:String}"
			if table == "quarantine_records" {
				params["value"], condition = subject, " WHERE subject = {value:String}"
			}
			count, err := remover{ctx, db}.count("SELECT count() FROM {table:Identifier}"+condition, params)
			if rows += count; count > 0 {
				err = db.Exec(ctx, "ALTER TABLE {table:Identifier} DELETE"+condition+mutating, params)
			}
			if err != nil {
				return fmt.Errorf("erasing from %s: %w", table, err)
			}
		}
		return nil
	}
	err = db.WithLock(ctx, store.LockRemoval, func(ctx context.Context) error { return db.WithLock(ctx, store.LockConclusions, erase) })
	return rows, err
}

// DropSuperseded removes the earlier forms of conclusions, which may still quote an erased cluster after the pass that replaced them.
func DropSuperseded(ctx context.Context, db *store.Store) error {
	for _, table := range []string{"finding_records", "deletion_records", "recreation_records"} {
		if err := db.Exec(ctx, "OPTIMIZE TABLE {table:Identifier} FINAL", store.Params{"table": table}); err != nil {
			return fmt.Errorf("erasing from %s: %w", table, err)
		}
	}
	return nil
}
