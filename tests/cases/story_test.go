package cases

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetline/fleetline/ingest/redact"
	"github.com/fleetline/fleetline/ingest/track"
	"github.com/fleetline/fleetline/ingest/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// Stories cross midnight into a new week.
var zero = time.Date(2026, 3, 1, 23, 59, 0, 0, time.UTC)

type line struct {
	at     time.Time
	verb   string
	object record.Ref
	words  []string
	n      int
}

func (l line) all(name string) (values []string) {
	for _, word := range l.words {
		if value, ok := strings.CutPrefix(word, name+"="); ok {
			values = append(values, value)
		}
	}
	return values
}

func (l line) one(name string) string { return cmp.Or(l.all(name)...) }

func parseRef(text string) record.Ref {
	parts := strings.Split(text, "/")
	kind, group, _ := strings.Cut(parts[0], ".")
	ref := record.Ref{Group: group, Kind: kind, Name: parts[len(parts)-1]}
	if len(parts) == 3 {
		ref.Namespace = parts[1]
	}
	return ref
}

func seconds(t testing.TB, text string) time.Duration {
	d, err := time.ParseDuration(text + "s")
	require.NoError(t, err)
	return d
}

func parseStory(t testing.TB, text string) (lines []line) {
	for row := range strings.Lines(text) {
		words := strings.Fields(row)
		if len(words) == 0 {
			continue
		}
		l := line{at: zero.Add(seconds(t, words[0])), verb: words[1], words: words[2:]}
		if len(words) > 2 && strings.Contains(words[2], "/") {
			l.object, l.words = parseRef(words[2]), words[3:]
		}
		times, err := strconv.Atoi(cmp.Or(l.one("times"), "1"))
		require.NoError(t, err)
		for l.n = 1; l.n <= times; l.n++ {
			lines = append(lines, l)
			l.at = l.at.Add(seconds(t, cmp.Or(l.one("every"), "1")))
		}
	}
	if lines[0].verb != "start" && !lines[0].at.Before(zero) {
		lines = slices.Insert(lines, 0, line{at: zero, verb: "start"})
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.at.Compare(b.at) })
	return lines
}

// stage plays a story through the shipper's trackers.
type stage struct {
	testing.TB
	kinds   map[string]record.KindNames
	objects map[record.Ref]*unstructured.Unstructured
	uids    map[record.Ref]string
	version int

	span     record.Coverage
	trackers map[string]*track.Tracker
	batches  []record.Batch
}

func play(t testing.TB, story string) []record.Batch {
	s := &stage{TB: t, kinds: map[string]record.KindNames{}, objects: map[record.Ref]*unstructured.Unstructured{}, uids: map[record.Ref]string{}}
	lines := parseStory(t, story)
	for _, l := range lines {
		if l.object.Kind != "" {
			s.kinds[l.object.GroupKind()] = record.KindNames{Group: l.object.Group, Kind: l.object.Kind, Plural: strings.ToLower(l.object.Kind) + "s"}
		}
	}
	s.batches = append(s.batches, record.Batch{Kinds: slices.Collect(maps.Values(s.kinds))})
	for _, l := range lines {
		s.do(l)
		if s.trackers != nil {
			s.span.Until = l.at
			beat := record.Coverage{Source: s.span.Source, Span: s.span.Span, Since: s.span.Since, Until: l.at}
			if l.verb == "start" || l.verb == "stop" || l.verb == "end" {
				beat = s.span
			}
			s.batches = append(s.batches, record.Batch{Coverage: []record.Coverage{beat}})
		}
		if l.verb == "stop" {
			s.trackers = nil
		}
	}
	return s.batches
}

func (s *stage) do(l line) {
	object := s.objects[l.object]
	require.True(s, (object == nil) == (l.verb == "create" || l.object.Kind == ""), "cannot %s %s", l.verb, l.object)
	switch l.verb {
	case "start":
		s.start(l)
	case "stop", "end":
	case "create":
		s.create(l)
	case "delete":
		s.delete(l, object)
	case "release":
		held := object.DeepCopy()
		object.SetFinalizers(slices.DeleteFunc(object.GetFinalizers(), func(name string) bool { return slices.Contains(l.words, name) }))
		if slices.Contains(l.words, "kubernetes") {
			unstructured.RemoveNestedField(object.Object, "spec")
		}
		if object.GetDeletionTimestamp() != nil && free(object) {
			s.show(l, track.Deleted, held)
		} else {
			s.show(l, track.Modified, object)
		}
	case "set":
		path, value, _ := strings.Cut(l.words[0], "=")
		var next any = strings.NewReplacer("$time", l.at.Format(time.RFC3339Nano), "$n", strconv.Itoa(l.n), "_", " ").Replace(value)
		if value == "$shuffled" {
			next = [][]any{{"a", "b"}, {"b", "a"}}[l.n%2]
		} else if strings.HasPrefix(value, "[") {
			require.NoError(s, json.Unmarshal([]byte(next.(string)), &next))
		}
		fields := strings.Split(path, ".")
		if annotation, ok := strings.CutPrefix(path, "metadata.annotations."); ok {
			fields = []string{"metadata", "annotations", annotation}
		}
		require.NoError(s, unstructured.SetNestedField(object.Object, next, fields...))
		manage(object, l.one("by"), "f:"+strings.Join(fields, "\x00f:"))
		s.show(l, track.Modified, object)
	default:
		s.Fatalf("unknown verb %q", l.verb)
	}
}

func (s *stage) start(l line) {
	s.span = record.Coverage{Source: fmt.Sprint("run-", l.at.Unix()), Span: "1", Since: l.at, ListedAfter: l.at, Unwatched: map[string]string{}}
	s.trackers = map[string]*track.Tracker{}
	for _, kind := range slices.Sorted(maps.Keys(s.kinds)) {
		if slices.Contains(l.all("unwatched"), kind) {
			s.span.Unwatched[kind] = "forbidden"
			continue
		}
		s.span.Watched = append(s.span.Watched, kind)
		s.trackers[kind] = track.New(s.span.Source, l.at, redact.New([]byte("a key for the cases"), ""))
	}
	for ref, object := range s.objects {
		s.observe(ref, track.Sighting{Action: track.Listed, At: l.at}, object)
	}
}

func (s *stage) create(l line) {
	s.uids[l.object] = fmt.Sprint("uid-", s.version+1)
	labels, owners := map[string]any{}, []any{}
	for _, label := range l.all("label") {
		key, value, _ := strings.Cut(label, "=")
		labels[key] = value
	}
	for _, text := range l.all("owner") {
		owner := parseRef(text)
		owners = append(owners, map[string]any{"apiVersion": apiVersion(owner), "kind": owner.Kind, "name": owner.Name, "uid": s.uids[owner], "blockOwnerDeletion": true})
	}
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion(l.object), "kind": l.object.Kind, "metadata": map[string]any{
		"name": l.object.Name, "namespace": l.object.Namespace, "uid": s.uids[l.object], "labels": labels, "ownerReferences": owners,
		"creationTimestamp": l.at.Format(time.RFC3339),
	}}}
	if l.object.IsNamespace() {
		object.Object["spec"] = map[string]any{"finalizers": []any{"kubernetes"}}
	}
	object.SetFinalizers(l.all("finalizer"))
	manage(object, l.one("by"), "f:kind")
	for _, finalizer := range l.all("finalizer") {
		manage(object, l.one("by"), "f:metadata\x00f:finalizers\x00v:"+strconv.Quote(finalizer))
	}
	s.objects[l.object] = object
	s.show(l, track.Added, object)
}

func (s *stage) delete(l line, object *unstructured.Unstructured) {
	grace := seconds(s.TB, cmp.Or(l.one("grace"), "0"))
	object.SetFinalizers(append(object.GetFinalizers(), l.all("finalizer")...))
	object.SetDeletionGracePeriodSeconds(new(int64(grace.Seconds())))
	if !free(object) || object.GetDeletionTimestamp() != nil {
		require.NoError(s, unstructured.SetNestedField(object.Object, l.at.Add(grace).Format(time.RFC3339), "metadata", "deletionTimestamp"))
		s.show(l, track.Modified, object)
	}
	if free(object) {
		s.show(l, track.Deleted, object)
	}
}

func free(object *unstructured.Unstructured) bool {
	return len(object.GetFinalizers()) == 0 && *object.GetDeletionGracePeriodSeconds() == 0 && (object.GetKind() != "Namespace" || object.Object["spec"] == nil)
}

func apiVersion(ref record.Ref) string { return strings.TrimPrefix(ref.Group+"/v1", "/") }

// manage gives a manager a field, whose path has NUL between its parts.
func manage(object *unstructured.Unstructured, manager, path string) {
	if manager == "" {
		return
	}
	entries, _, _ := unstructured.NestedSlice(object.Object, "metadata", "managedFields")
	at := slices.IndexFunc(entries, func(entry any) bool { return tree.String(entry, "manager") == manager })
	if at < 0 {
		at, entries = len(entries), append(entries, map[string]any{"manager": manager, "operation": "Update"})
	}
	_ = unstructured.SetNestedField(entries[at].(map[string]any), map[string]any{}, strings.Split("fieldsV1\x00"+path, "\x00")...)
	_ = unstructured.SetNestedSlice(object.Object, entries, "metadata", "managedFields")
}

func (s *stage) show(l line, action track.Action, object *unstructured.Unstructured) {
	s.version++
	object.SetResourceVersion(strconv.Itoa(s.version))
	if action == track.Deleted {
		delete(s.objects, l.object)
	}
	s.observe(l.object, track.Sighting{Action: action, At: l.at}, object)
}

func (s *stage) observe(ref record.Ref, sighting track.Sighting, object *unstructured.Unstructured) {
	tracker := s.trackers[ref.GroupKind()]
	if tracker == nil {
		return
	}
	text, err := json.Marshal(object.Object)
	require.NoError(s, err)
	sighting.Object, err = tree.Decode(text)
	require.NoError(s, err)
	batch, err := tracker.Observe(sighting)
	require.NoError(s, err)
	s.batches = append(s.batches, batch)
}
