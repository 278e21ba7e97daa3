package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

// ChangeColumns is the column list of change_records and milestones, in the order that EachChange reads.
const ChangeColumns = `cluster, api_group, kind, namespace, name, uid, resource_version, op, source,
	time, precision, earliest, created, deletion_timestamp, grace_seconds, generation,
	finalizers, finalizer_managers, finalizers_added, finalizers_removed, owners, labels,
	previous_version, paths, class, content_hash, actor, patch`

func changeRow(cluster string, c *record.Change) []any {
	owners := []byte("[]")
	if len(c.Owners) > 0 {
		owners, _ = json.Marshal(c.Owners) // Strings and booleans always marshal.
	}
	return []any{
		cluster, c.Group, c.Kind, c.Namespace, c.Name, c.UID, c.ResourceVersion, string(c.Op), c.Source,
		c.Time, string(c.Precision), nullable(c.Earliest), nullable(c.Created), nullable(c.DeletionTimestamp), c.GraceSeconds, c.Generation,
		c.Finalizers, c.FinalizerManagers, c.FinalizersAdded, c.FinalizersRemoved, string(owners), c.Labels,
		c.Previous, c.Paths, string(c.Class), c.ContentHash, c.Actor, string(c.Patch),
		c.Deleted(), c.Rank(), record.Branch(c.Source, c.ResourceVersion),
	}
}

// EachChange runs a query that selects ChangeColumns. The changes have no keyframes.
func (s *Store) EachChange(ctx context.Context, sql string, params Params, visit func(record.Key, record.Change)) error {
	return s.Each(ctx, Query{SQL: sql, Params: params}, func(row Row) error {
		var (
			c                                            record.Change
			cluster, op, precision, owners, class, patch string
			earliest, created, deletionTimestamp         *time.Time
		)
		err := row.Scan(&cluster, &c.Group, &c.Kind, &c.Namespace, &c.Name, &c.UID, &c.ResourceVersion, &op, &c.Source,
			&c.Time, &precision, &earliest, &created, &deletionTimestamp, &c.GraceSeconds, &c.Generation,
			&c.Finalizers, &c.FinalizerManagers, &c.FinalizersAdded, &c.FinalizersRemoved, &owners, &c.Labels,
			&c.Previous, &c.Paths, &class, &c.ContentHash, &c.Actor, &patch)
		if err != nil {
			return err
		}
		if err := json.Unmarshal([]byte(owners), &c.Owners); err != nil {
			return err
		}
		c.Op, c.Precision, c.Class = record.Op(op), record.Precision(precision), record.Class(class)
		c.Earliest, c.Created, c.DeletionTimestamp = OrZero(earliest), OrZero(created), OrZero(deletionTimestamp)
		if patch != "" {
			c.Patch = json.RawMessage(patch)
		}
		visit(record.Key{Cluster: cluster, Ref: c.Ref}, c)
		return nil
	})
}

func nullable(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

// OrZero reads a nullable time.
func OrZero(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}
