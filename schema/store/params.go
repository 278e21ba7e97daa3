package store

import (
	"iter"
	"slices"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/fleetline/fleetline/schema/record"
)

// A server takes 128 KiB in one URL parameter, and a key can be 900 bytes long.
const maxParamBytes = 96 << 10

// Joined is Tuples for texts without commas, which it joins with those. One text costs the server far less to parse than a list.
func Joined[T any](items iter.Seq[T], text func(T) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var joined []byte
		for item := range items {
			if joined = append(append(joined, ','), text(item)...); len(joined) >= maxParamBytes {
				if !yield(string(joined[1:])) {
					return
				}
				joined = joined[:0]
			}
		}
		if len(joined) > 0 {
			yield(string(joined[1:]))
		}
	}
}

// Tuples splits items into lists of tuples, each small enough to be one
// Array(Tuple(...)) parameter. It yields the items that each list holds.
func Tuples[T any](items []T, fields func(T) []any) iter.Seq2[[]T, []any] {
	return func(yield func([]T, []any) bool) {
		var tuples []any
		first, size := 0, 0
		for i, item := range items {
			values := fields(item)
			tuples = append(tuples, clickhouse.GroupSet{Value: values})
			for _, value := range values {
				text, _ := value.(string)
				size += len(text) + 24
			}
			if size >= maxParamBytes || i == len(items)-1 {
				if !yield(items[first:i+1], tuples) {
					return
				}
				tuples, first, size = nil, i+1, 0
			}
		}
	}
}

// NameIn is the condition that Names binds.
const NameIn = "(cluster, kind, namespace, name, api_group) IN {names:Array(Tuple(String, String, String, String, String))}"

// Names yields parameters that together select every object under the keys' names.
func Names(keys []record.Key) iter.Seq[Params] {
	names := make([]record.Key, len(keys))
	for i, key := range keys {
		names[i] = key.WithoutUID()
	}
	slices.SortFunc(names, record.Key.Compare)
	fields := func(k record.Key) []any { return []any{k.Cluster, k.Kind, k.Namespace, k.Name, k.Group} }
	return func(yield func(Params) bool) {
		for _, tuples := range Tuples(slices.Compact(names), fields) {
			if !yield(Params{"names": tuples}) {
				return
			}
		}
	}
}

// KeyColumns reads the columns cluster, api_group, kind, namespace, name and uid.
func KeyColumns(k *record.Key) []any {
	return []any{&k.Cluster, &k.Group, &k.Kind, &k.Namespace, &k.Name, &k.UID}
}
