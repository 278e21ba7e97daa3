package watch

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

// settleTime lets a new watch deliver its backlog, or its 410, before it counts as coverage.
const settleTime = 300 * time.Millisecond

// ledger turns the kinds' states into spans of coverage.
type ledger struct {
	open  record.Coverage
	spans int
	// settled is set once no kind has awaited its first list.
	settled bool
}

func (w *Watcher) reportCoverage(ctx context.Context) {
	var book ledger
	reachable := true
	for {
		select {
		case <-ctx.Done():
			// A span's full record makes the analyser bring open findings up to its end.
			if book.open.HasKinds() {
				_ = w.emit(record.Batch{Coverage: []record.Coverage{book.open}})
			}
			return
		case <-time.After(w.config.Heartbeat):
		case <-w.beatSoon:
			pause(ctx, settleTime+settleTime/4, nil)
		}
		now, err := w.api.probe(ctx)
		if ctx.Err() != nil {
			continue
		}
		if reachable != (err == nil) {
			if reachable = err == nil; reachable {
				w.config.Log.Info().Msg("the API server answers again")
			} else {
				w.config.Log.Warn().Err(err).Msg("the API server does not answer; retrying")
			}
			w.retryNow(reachable)
		}
		if reachable {
			_ = w.emit(record.Batch{Coverage: w.cover(&book, now)})
			w.announce(&book)
		}
	}
}

// announce makes the watcher ready, after the coverage that shows it has gone out.
func (w *Watcher) announce(book *ledger) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ready = book.settled
}

// retryNow cuts discovery's and the kinds' waits short when the server is back.
func (w *Watcher) retryNow(reachable bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ready = w.ready && reachable
	if !reachable {
		return
	}
	signal(w.rediscover)
	for _, kind := range w.kinds {
		signal(kind.wake)
	}
}

// cover returns the records that bring coverage up to now.
func (w *Watcher) cover(book *ledger, now time.Time) []record.Coverage {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.skipped == nil || !now.After(book.open.Until) {
		return nil
	}
	var watched, listed []string
	var listedSince time.Time
	unwatched := maps.Clone(w.skipped)
	// Kinds whose coverage goes on without a gap, by where it had got to.
	continuing := map[time.Time][]string{}
	settled := true
	for _, name := range slices.Sorted(maps.Keys(w.kinds)) {
		kind := w.kinds[name]
		problem := kind.problemAt(now)
		settled = settled && problem != starting
		switch {
		case problem != "":
			unwatched[name] = problem
			continue
		case kind.completeSince.After(kind.coveredUntil):
			listed, listedSince = append(listed, name), latest(listedSince, kind.completeSince)
		default:
			continuing[kind.coveredUntil] = append(continuing[kind.coveredUntil], name)
		}
		watched, kind.coveredUntil = append(watched, name), now
	}
	if settled && !book.settled {
		book.settled = true
		w.config.Log.Info().Int("watched", len(watched)).Int("unwatched", len(unwatched)).Msg("recording")
	}

	_, offset := w.api.clock()
	if slices.Equal(watched, book.open.Watched) && slices.Equal(watched, continuing[book.open.Until]) &&
		maps.Equal(unwatched, book.open.Unwatched) && offset.Milliseconds() == book.open.ClockOffsetMillis &&
		w.clusterUID == book.open.ClusterUID && book.spans > 0 {
		book.open.Until = now
		return []record.Coverage{{Source: w.source, Span: book.open.Span, Since: book.open.Since, Until: now, ClockOffsetMillis: offset.Milliseconds()}}
	}
	span := func(since time.Time, kinds []string) record.Coverage {
		book.spans++
		return record.Coverage{
			Source: w.source, Span: strconv.Itoa(book.spans), Since: since, Until: now, Watched: kinds,
			ListedAfter: w.started, ClockOffsetMillis: offset.Milliseconds(), ClusterUID: w.clusterUID,
		}
	}
	var spans []record.Coverage
	for since, kinds := range continuing {
		spans = append(spans, span(since, kinds))
	}
	if len(listed) > 0 && listedSince.Before(now) {
		spans = append(spans, span(listedSince, listed))
	}
	book.open = span(now, watched)
	book.open.Unwatched = unwatched
	return append(spans, book.open)
}

// problemAt says why the kind cannot be vouched for up to now, or "" if it can.
func (s *status) problemAt(now time.Time) string {
	switch {
	case s.problem != "":
		return s.problem
	case now.Sub(s.liveSince) < settleTime && s.coveredUntil.IsZero():
		return starting
	case now.Sub(s.liveSince) < settleTime, !s.busySince.IsZero() && now.Sub(s.busySince) > promptly:
		return reconnecting
	}
	return ""
}
