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
	var (
		c                                    record.Change
		cluster, patch                       string
		earliest, created, deletionTimestamp *time.Time
	)
	columns := []any{&cluster, &c.Group, &c.Kind, &c.Namespace, &c.Name, &c.UID, &c.ResourceVersion, (*string)(&c.Op), &c.Source,
		&c.Time, (*string)(&c.Precision), &earliest, &created, &deletionTimestamp, &c.GraceSeconds, &c.Generation,
		&c.Finalizers, &c.FinalizerManagers, &c.FinalizersAdded, &c.FinalizersRemoved, JSON(&c.Owners), &c.Labels,
		&c.Previous, &c.Paths, (*string)(&c.Class), &c.ContentHash, &c.Actor, &patch}
	return s.Scan(ctx, sql, params, columns, func() {
		c.Earliest, c.Created, c.DeletionTimestamp, c.Patch = OrZero(earliest), OrZero(created), OrZero(deletionTimestamp), nil
		if patch != "" {
			c.Patch = json.RawMessage(patch)
		}
		visit(record.Key{Cluster: cluster, Ref: c.Ref}, c)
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
