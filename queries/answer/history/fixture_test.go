package history_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/object/redact"
	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/queries/answer/history"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestMain(m *testing.M) { storetest.Run(m) }

var (
	// A minute before the week ends, so that histories cross partitions.
	start  = time.Date(2026, 3, 1, 23, 59, 0, 0, time.UTC)
	widget = record.Key{Cluster: "hub", Ref: record.Ref{Group: "example.com", Kind: "Widget", Namespace: "shop", Name: "Gear"}}
)

func second(n float64) time.Time { return start.Add(time.Duration(n * float64(time.Second))) }

// life is one UID under the widget's name.
type life struct {
	uid     string
	created float64
}

func (l life) version(resourceVersion any, spec string) string {
	return fmt.Sprintf(`{"apiVersion": "example.com/v1", "kind": "Widget", "spec": %s, "metadata": {
		"name": "Gear", "namespace": "shop", "uid": %q, "resourceVersion": "%v", "creationTimestamp": %q,
		"managedFields": [{"manager": "tuner", "operation": "Update", "fieldsV1": {"f:spec": {"f:size": {}}}}]}}`,
		spec, l.uid, resourceVersion, second(l.created).Format(time.RFC3339))
}

func (l life) sized(resourceVersion, size int) string {
	return l.version(resourceVersion, fmt.Sprintf(`{"size": %d}`, size))
}

// source makes records as a shipper does.
type source struct {
	record.Batch
	t       *testing.T
	name    string
	started time.Time
	tracker *track.Tracker
}

func newSource(t *testing.T, name string, started float64) *source {
	return &source{t: t, name: name, started: second(started), tracker: track.New(name, second(started), redact.New([]byte("key"), "hub"))}
}

func (s *source) see(action track.Action, at float64, object string) {
	s.observe(track.Sighting{Action: action, At: second(at)}, object)
}

func (s *source) observe(sighting track.Sighting, object string) {
	var err error
	sighting.Object, err = tree.Decode([]byte(object))
	require.NoError(s.t, err)
	records, err := s.tracker.Observe(sighting)
	require.NoError(s.t, err)
	s.Append(records)
}

// listNothing is a relist that finds every object gone.
func (s *source) listNothing(notBefore, at float64) {
	s.tracker.BeginList()
	require.NoError(s.t, s.tracker.EndList(second(notBefore), second(at), func(records record.Batch) error {
		s.Append(records)
		return nil
	}))
}

func (s *source) cover(since, until float64) {
	s.Coverage = append(s.Coverage, record.Coverage{
		Source: s.name, Span: fmt.Sprint(since), Since: second(since), Until: second(until), ListedAfter: s.started,
		Watched: []string{widget.GroupKind()},
	})
}

// beforeAndAfterMerges stores each batch twice, and checks both the unmerged and the merged tables.
func beforeAndAfterMerges(t *testing.T, check func(*store.Store), batches ...record.Batch) {
	t.Helper()
	db := storetest.Open(t)
	tables := []string{"change_records", "keyframes", "milestones", "object_records"}
	for _, table := range tables {
		require.NoError(t, db.Exec(t.Context(), "SYSTEM STOP MERGES "+table, nil))
	}
	for _, batch := range append(batches, batches...) {
		require.NoError(t, batch.Validate())
		require.NoError(t, db.Write(t.Context(), map[string]*record.Batch{"hub": &batch}))
	}
	check(db)
	for _, table := range tables {
		require.NoError(t, db.Exec(t.Context(), "SYSTEM START MERGES "+table, nil))
		require.NoError(t, db.Exec(t.Context(), "OPTIMIZE TABLE "+table+" FINAL", nil))
	}
	check(db)
}

func allPages(t *testing.T, db *store.Store, key record.Key, filter history.Filter) []history.Version {
	t.Helper()
	var versions []history.Version
	for {
		page, err := history.List(t.Context(), db, key, filter)
		require.NoError(t, err)
		versions = append(versions, page.Versions...)
		if filter.Cursor = page.Next; page.Next == "" {
			return versions
		}
		require.Len(t, page.Versions, filter.Limit)
	}
}

func canonical(t *testing.T, object string) string {
	t.Helper()
	decoded, err := tree.Decode([]byte(object))
	require.NoError(t, err)
	text, err := json.Marshal(decoded)
	require.NoError(t, err)
	return string(text)
}
