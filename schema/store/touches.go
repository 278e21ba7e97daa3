package store

import (
	"crypto/rand"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

// TouchesKept is the TTL of the touches table.
const TouchesKept = 7 * 24 * time.Hour

// The topics of touches.
const (
	// TouchObject: an object has a new milestone. A first sighting reaches back to its creation.
	TouchObject = "object"
	// TouchWrites: a kind has new changes of any sort in a namespace.
	TouchWrites = "writes"
	// TouchEvents: a cluster has new Events.
	TouchEvents = "events"
	// TouchRequests: a namespace has new requests.
	TouchRequests = "requests"
	// TouchSnapshot: a kind has new versions from a snapshot.
	TouchSnapshot = "snapshot"
	// TouchSpan: a cluster has a new span of coverage.
	TouchSpan = "span"
	// TouchHeartbeat: a cluster's coverage reaches further.
	TouchHeartbeat = "heartbeat"
)

// Touch tells the analyser where to look again.
type Touch struct {
	Topic string
	record.Key
	Since, Until time.Time
}

// Range is the tuple of the touch's cluster and its two ends.
func (t Touch) Range() []any { return []any{t.Cluster, t.Since.UnixMicro(), t.Until.UnixMicro()} }

func touchRows(batches map[string]*record.Batch) [][]any {
	type subject struct {
		topic string
		key   record.Key
	}
	touches := map[subject]Touch{}
	touch := func(topic string, key record.Key, since, until time.Time) {
		t, seen := touches[subject{topic, key}]
		if !seen || since.Before(t.Since) {
			t.Since = since
		}
		t.Until = record.Later(t.Until, until)
		touches[subject{topic, key}] = t
	}
	for cluster, batch := range batches {
		for i := range batch.Changes {
			c := &batch.Changes[i]
			touch(TouchWrites, record.Key{Cluster: cluster, Ref: record.Ref{Group: c.Group, Kind: c.Kind, Namespace: c.Namespace}},
				c.Time, c.Time)
			if record.FromSnapshot(c.Source) {
				touch(TouchSnapshot, record.Key{Cluster: cluster, Ref: record.Ref{Group: c.Group, Kind: c.Kind}}, c.Time, c.Time)
			}
			if since := c.Time; c.Milestone() {
				if c.Previous == "" && !c.Created.IsZero() && c.Created.Before(since) {
					since = c.Created
				}
				touch(TouchObject, record.Key{Cluster: cluster, Ref: c.Ref}, since, c.Time)
			}
		}
		for _, event := range batch.Events {
			touch(TouchEvents, record.Key{Cluster: cluster}, event.Last, event.Last)
		}
		for i := range batch.Requests {
			r := &batch.Requests[i]
			touch(TouchRequests, record.Key{Cluster: cluster, Ref: record.Ref{Namespace: r.Namespace}}, r.Received, r.Time)
			if r.Effect == record.EffectNone && !r.Deletes() {
				touch(TouchWrites, record.Key{Cluster: cluster, Ref: record.Ref{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace}},
					r.Time, r.Time)
			}
			for _, member := range r.Members {
				touch(TouchObject, record.Key{
					Cluster: cluster, Ref: record.Ref{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: member.Name},
				}, r.Time, r.Time)
			}
		}
		for _, span := range batch.Coverage {
			topic := TouchHeartbeat
			if span.HasKinds() || record.FromAudit(span.Source) {
				topic = TouchSpan
			}
			touch(topic, record.Key{Cluster: cluster}, span.Since, span.Until)
		}
	}
	insertID := rand.Text()
	rows := make([][]any, 0, len(touches))
	for s, t := range touches {
		rows = append(rows, []any{
			insertID, s.topic, s.key.Cluster, s.key.Group, s.key.Kind, s.key.Namespace, s.key.Name, s.key.UID, t.Since, t.Until,
		})
	}
	return rows
}
