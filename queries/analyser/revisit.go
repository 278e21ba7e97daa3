package analyser

import (
	"context"
	"slices"

	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

const judgedSQL = "SELECT JSONExtractString(doc, 'topic'), cluster, api_group, kind, namespace, name, " +
	"'' FROM revisits FINAL WHERE NOT withdrawn"

// worklist holds subjects by their detector's topic.
type worklist map[string][]record.Key

func (a worklist) add(ctx context.Context, db *store.Store, sql string, params store.Params) error {
	var topic string
	var subject record.Key
	return db.Scan(ctx, sql, params, append([]any{&topic}, store.KeyColumns(&subject)...), func() { a[topic] = append(a[topic], subject) })
}

// addDue adds the subjects that new coverage of their own cluster bears on.
func (a worklist) addDue(ctx context.Context, db *store.Store, touches []store.Touch) error {
	fields := func(t store.Touch) []any {
		return []any{t.Cluster, t.Since.UnixMicro(), t.Until.UnixMicro(), t.Topic == store.TouchSpan}
	}
	arrivals := store.Batched(about(touches, store.TouchSpan, store.TouchHeartbeat), fields)
	if err := a.add(ctx, db, sqlFile("due.sql"), store.Params{"arrivals": arrivals, "never": never.UnixMicro()}); err != nil {
		return err
	}
	clusters := store.Batched(about(touches, store.TouchSpan), func(t store.Touch) []any { return []any{t.Cluster} })
	return a.add(ctx, db, sqlFile("vanished.sql"), store.Params{"clusters": clusters})
}

// addInterested adds the subjects whose verdicts looked at something that was touched.
func (a worklist) addInterested(q *evidence.Reader, touches []store.Touch, topics []string) {
	arrivals := evidence.Arrivals{}
	for _, t := range touches {
		var targets []evidence.Target
		switch t.Topic {
		case store.TouchSpan:
			targets = []evidence.Target{{Cluster: t.Cluster, Kind: evidence.NewSpan}, {Cluster: t.Cluster, Kind: evidence.AnyCoverage}}
		case store.TouchHeartbeat:
			targets = []evidence.Target{{Cluster: t.Cluster, Kind: evidence.AnyCoverage}}
		case store.TouchObject, store.TouchWrites:
			targets = []evidence.Target{
				{Kind: t.GroupKind()}, {Cluster: t.Cluster, Kind: evidence.AnyWrite},
				{Cluster: t.Cluster, Kind: t.GroupKind()}, {Cluster: t.Cluster, Kind: t.GroupKind(), Namespace: t.Namespace},
			}
		}
		for _, target := range targets {
			arrivals.Add(target, t.Since)
		}
	}
	for topic, subjects := range q.Waiting(arrivals, topics...) {
		a[topic] = append(a[topic], subjects...)
	}
}

func about(touches []store.Touch, topics ...string) []store.Touch {
	return slices.DeleteFunc(slices.Clone(touches), func(t store.Touch) bool { return !slices.Contains(topics, t.Topic) })
}
