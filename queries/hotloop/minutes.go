// Package hotloop finds objects that are rewritten fast without their meaning changing.
//
// It works in two steps, so that a long loop is not read again write by write:
// new writes update the hot minutes around them, and findings follow from those.
package hotloop

import (
	"context"
	_ "embed"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/conclusion"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/inquiry"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// Window is the time within which writes are counted, and the quiet after which a loop is over.
const Window = time.Minute

// A write with no other this near is not part of the loop beside it.
const stray = 10 * time.Second

//go:embed writes.sql
var writesSQL string

// pattern is what loops have in common when they are one finding.
type pattern struct {
	Class record.Class `json:"class"`
	Paths []string     `json:"paths"`
	Actor string       `json:"actor"`
}

func (p pattern) digest() string {
	return record.Digest(append([]string{string(p.Class), p.Actor}, p.Paths...)...)
}

type write struct {
	pattern
	at      time.Time
	version string
}

// minute sums up one object's hot writes of one pattern in one minute.
type minute struct {
	Subject      record.Ref `json:"subject"`
	Start        time.Time  `json:"start"`
	End          time.Time  `json:"end"`
	Pattern      pattern    `json:"pattern"`
	Writes       int        `json:"writes"`
	FirstVersion string     `json:"firstVersion"`
	LastVersion  string     `json:"lastVersion"`
}

// hot keeps those of one object's writes that are among at least threshold in some Window.
func hot(writes []write, threshold int) []write {
	var kept []write
	covered := 0
	for i, w := range writes {
		if last := i + threshold - 1; last < len(writes) && writes[last].at.Sub(w.at) <= Window {
			covered = last + 1
		}
		near := max(stray, 2*Window/time.Duration(threshold))
		if i < covered && (i > 0 && w.at.Sub(writes[i-1].at) <= near || i+1 < len(writes) && writes[i+1].at.Sub(w.at) <= near) {
			kept = append(kept, w)
		}
	}
	return kept
}

func minuteKey(t time.Time) string { return t.UTC().Format("2006-01-02T15:04") }

// Update brings the hot minutes up to date with new writes to some kinds in some ranges.
func Update(ctx context.Context, db *store.Store, touches []store.Touch, rules inquiry.Rules) error {
	threshold := rules.HotWrites
	// Live clusters touch the same minutes, and so share their queries.
	kindsByRange := map[coverage.Interval][]record.Key{}
	for _, touch := range touches {
		affected := coverage.Interval{Since: touch.Since.Add(-Window).Truncate(time.Minute), Until: touch.Until.Add(Window).Truncate(time.Minute).Add(time.Minute)}
		kindsByRange[affected] = append(kindsByRange[affected], touch.Key)
	}
	for affected, kinds := range kindsByRange {
		for some, tuples := range store.Tuples(kinds, func(k record.Key) []any { return []any{k.Cluster, k.Kind, k.Group} }) {
			minutes := conclusion.Set{}
			for _, kind := range some {
				minutes.Open(conclusion.ScopeOf(kind))
			}
			err := eachObject(ctx, db, tuples, affected, rules, func(object record.Key, writes []write) {
				addMinutes(minutes, object, slices.DeleteFunc(hot(writes, threshold), func(w write) bool {
					return w.at.Before(affected.Since) || !w.at.Before(affected.Until)
				}))
			})
			if err == nil {
				err = conclusion.Replace(ctx, db, conclusion.HotMinutes, minutes, conclusion.Keys{From: minuteKey(affected.Since), To: minuteKey(affected.Until)})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// KindOf is the subject under which an object's loops are judged.
func KindOf(object record.Key) record.Key {
	return record.Key{Cluster: object.Cluster, Ref: record.Ref{Group: object.Group, Kind: object.Kind}}
}

func addMinutes(minutes conclusion.Set, object record.Key, writes []write) {
	scope := conclusion.ScopeOf(KindOf(object))
	for _, w := range writes {
		key := minuteKey(w.at) + "/" + object.UID + "/" + w.digest()
		m, _ := minutes[scope][key].(*minute)
		if m == nil {
			m = &minute{Subject: object.Ref, Start: w.at, Pattern: w.pattern, FirstVersion: w.version}
			minutes.Add(scope, key, m)
		}
		m.End, m.LastVersion = w.at, w.version
		m.Writes++
	}
}

// eachObject visits each busy object with its writes, less heartbeats, in and around a range.
func eachObject(ctx context.Context, db *store.Store, kinds []any, within coverage.Interval, rules inquiry.Rules, visit func(record.Key, []write)) error {
	var object record.Key
	var writes []write
	params := store.Params{"kinds": kinds, "least": rules.HotWrites, "since": within.Since.Add(-Window).UnixMicro(), "until": within.Until.Add(Window).UnixMicro()}
	err := db.Each(ctx, store.Query{SQL: writesSQL, Params: params}, func(row store.Row) error {
		var (
			key   record.Key
			w     write
			class string
		)
		if err := row.Scan(append(store.KeyColumns(&key), &w.version, &w.at, &class, &w.Paths, &w.Actor)...); err != nil {
			return err
		}
		if key != object {
			visit(object, writes)
			object, writes = key, nil
		}
		if w.Class = record.Class(class); !rules.Catalogue.Heartbeat(key.Ref, w.Paths) {
			writes = append(writes, w)
		}
		return nil
	})
	visit(object, writes)
	return err
}

// SpreadWrites is how many meaningless writes in a minute, across one kind and writer, make a loop.
func SpreadWrites(t inquiry.Thresholds) int { return 10 * t.HotWrites }
