package live

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleetline/fleetline/schema/record"
)

const (
	// A failure is reported once it has lasted this many heartbeats.
	lastingHeartbeats = 3
	mostKindsNamed    = 5
)

// streak is a series of attempts that all failed. The zero one has none.
type streak struct {
	first, last time.Time
	err         error
}

// note adds an attempt. One that succeeded ends the series.
func (s *streak) note(err error) {
	if err == nil {
		*s = streak{}
		return
	}
	if s.last, s.err = time.Now(), err; s.first.IsZero() {
		s.first = s.last
	}
}

// orOverdue counts a request as failed if it is still waiting long after it was made.
func (s streak) orOverdue(asked time.Time, overdue time.Duration) streak {
	if asked.IsZero() || time.Since(asked) < overdue {
		return s
	}
	if s.err == nil {
		s.first = asked
	}
	return streak{s.first, time.Now(), errNoAnswer}
}

// lasting goes by the last attempt, so that a long list after a single failure is none.
func (w *Watcher) lasting(s streak) bool {
	return s.err != nil && s.last.Sub(s.first) >= lastingHeartbeats*w.config.Heartbeat
}

// health is what has failed beside the kinds, and what was last said of it, under Watcher.mu.
type health struct {
	discovery streak
	// silentGroups holds the API groups that are wanted and do not answer.
	silentGroups map[string]streak
	message      string
	// total means that the message is about the whole cluster, or about every kind.
	total    bool
	reported time.Time
}

// Failure says why the watcher has for some time been unable to watch what it should, and what to do. It is empty while all is well.
// Unless it is total, other kinds are still recorded.
func (w *Watcher) Failure() (message string, total bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.health.message, w.health.total
}

// reportFailures speaks for a watcher that makes no heartbeats, as when the API server or an exec plugin does not answer.
func (w *Watcher) reportFailures(ctx context.Context) {
	for pause(ctx, w.config.Heartbeat, nil) {
		var failures []record.Failure
		w.mu.Lock()
		if time.Since(w.health.reported) >= w.config.Heartbeat {
			failures = w.assess()
		}
		w.mu.Unlock()
		if len(failures) > 0 && w.journal.Fullness() < 1 {
			w.journal.Add(record.Batch{Failures: failures}, nil)
		}
	}
}

// assess returns the report that is due, if any, and logs each change. It is called with w.mu held.
func (w *Watcher) assess() []record.Failure {
	now, offset := w.api.clock()
	subjects, since := w.failingKinds(now), now
	var sentences []string
	var example error
	tell := func(subject string, s streak) {
		why := causeOf(s.err)
		sentences, example = append(sentences, fmt.Sprintf("The shipper cannot watch %s: %s. %s", subject, why.what, why.advice)), s.err
	}
	began := func(t time.Time) {
		if !t.IsZero() && t.Before(since) {
			since = t.UTC().Truncate(time.Microsecond)
		}
	}
	byCause := map[cause][]string{}
	for _, name := range slices.Sorted(maps.Keys(subjects)) {
		why := causeOf(subjects[name].err)
		byCause[why] = append(byCause[why], name)
		if began(subjects[name].first.Add(offset)); w.kinds[name] != nil {
			began(w.kinds[name].coveredUntil)
		}
	}
	whole := w.api.failing()
	if !w.lasting(whole) {
		whole = w.health.discovery
	}
	if w.lasting(whole) {
		began(whole.first.Add(offset))
		tell("the cluster", whole)
	} else {
		for _, names := range slices.SortedFunc(maps.Values(byCause), slices.Compare) {
			tell(some(names), subjects[names[0]])
		}
	}

	message := strings.Join(sentences, " ")
	w.health.total = message != "" && (w.lasting(whole) || w.stopped())
	switch message {
	case w.health.message:
	case "":
		w.config.Log.Info().Msg("watching again")
	default:
		w.config.Log.Warn().Err(example).Msg(message)
	}
	if w.health.message = message; message == "" {
		return nil
	}
	w.health.reported = time.Now()
	return []record.Failure{{Since: since, Until: now, ClockOffsetMillis: offset.Milliseconds(), Message: message}}
}

// failingKinds returns the lasting failures by kind, and as "*.group" those of whole groups.
func (w *Watcher) failingKinds(now time.Time) map[string]streak {
	failing := map[string]streak{}
	for group, s := range w.health.silentGroups {
		if w.lasting(s) {
			failing[record.GroupKind(group, "*")] = s
		}
	}
	// Without --include, a shipper records what its rights allow, and those may be few on purpose.
	rightsChoose := len(w.config.Rules.Include) == 0 &&
		slices.ContainsFunc(slices.Collect(maps.Values(w.kinds)), func(k *kindWatcher) bool {
			return k.problem != forbidden
		})
	for name, kind := range w.kinds {
		// A kind that discovery lacks has gone, or its group is silent.
		if !kind.served || kind.problem == "" && now.Sub(kind.liveSince) >= settleTime {
			kind.failing = streak{}
		}
		neverAllowed := kind.problem == forbidden && kind.completeSince.IsZero() && kind.endpoint.namespace == ""
		if s := kind.failing.orOverdue(kind.askedAt, w.api.overdue); w.lasting(s) && (!neverAllowed || !rightsChoose) {
			failing[name] = s
		}
	}
	return failing
}

// stopped reports whether failures have left no kind with an open watch. It is called with w.mu held.
func (w *Watcher) stopped() (stopped bool) {
	for _, kind := range w.kinds {
		if kind.problem == "" || kind.shedding {
			return false
		}
		stopped = stopped || kind.served && kind.failing.err != nil
	}
	return stopped
}

// noteDiscovery takes the outcome of a discovery, with the groups that it lacked.
func (w *Watcher) noteDiscovery(failedGroups []string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.health.discovery.note(err); err != nil {
		return
	}
	silent := map[string]streak{}
	for _, group := range failedGroups {
		if w.wantsGroup(group) {
			s := w.health.silentGroups[group]
			s.note(errSilentAPI)
			silent[group] = s
		}
	}
	w.health.silentGroups = silent
}

func (w *Watcher) wantsGroup(group string) bool {
	for name := range w.kinds {
		if _, its, _ := strings.Cut(name, "."); its == group {
			return true
		}
	}
	// The metrics APIs are often down, and have no kind that can be watched.
	return !strings.HasSuffix("."+group, ".metrics.k8s.io") && w.config.Rules.allowGroup(group)
}

func some(names []string) string {
	if more := len(names) - mostKindsNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostKindsNamed], ", "), more)
	}
	return strings.Join(names, ", ")
}
