package watch

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/fleetline/fleetline/ingest/track"
	"github.com/fleetline/fleetline/ingest/tree"
	"github.com/fleetline/fleetline/schema/record"
)

const (
	// Receipt times stay exact across a break shorter than this.
	promptly     = time.Second
	watchTimeout = 5 * time.Minute
	firstRetry   = 200 * time.Millisecond
	longestRetry = 15 * time.Second
	// A first list may fail this often before the watcher is ready without it.
	firstAttempts = 3
)

// Why a kind is not being watched.
const (
	starting     = "being listed"
	reconnecting = "its watch is broken"
	forbidden    = "forbidden: the shipper needs list and watch on it"
	notServed    = "no longer served"
)

var (
	errFellBehind = errors.New("the watch fell behind")
	errWentBack   = errors.New("the cluster's versions went back, as after a restore or a reinstall")
)

type endpoint struct{ apiVersion, kind, plural string }

func (e endpoint) path() string {
	if strings.Contains(e.apiVersion, "/") {
		return "/apis/" + e.apiVersion + "/" + e.plural
	}
	return "/api/" + e.apiVersion + "/" + e.plural
}

// status is what discovery and coverage share with a kind's goroutine, under Watcher.mu.
type status struct {
	endpoint endpoint
	served   bool
	// problem is empty while the watch is open.
	problem   string
	liveSince time.Time
	// completeSince is the last list: no version after it has been missed.
	completeSince time.Time
	// busySince is set while a record waits to be taken, or a watch to be opened.
	busySince    time.Time
	coveredUntil time.Time
}

// kindWatcher lists and watches one kind.
type kindWatcher struct {
	*Watcher
	status
	groupKind string
	wake      chan struct{}
	tracker   *track.Tracker

	// position is the resourceVersion to watch from; empty means list first.
	position string
	// caughtUp is the last instant at which everything before had been received.
	caughtUp time.Time
	failures int
}

func (k *kindWatcher) update(change func(*status)) status {
	k.mu.Lock()
	defer k.mu.Unlock()
	change(&k.status)
	return k.status
}

func (k *kindWatcher) current() status { return k.update(func(*status) {}) }

func (k *kindWatcher) run(ctx context.Context) {
	for retry := firstRetry; ; {
		began, resumed := time.Now(), k.position != ""
		err := k.listAndWatch(ctx, k.current().endpoint)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > longestRetry {
			retry = firstRetry
		}
		if err == nil && time.Since(began) > promptly {
			continue
		}
		delay := wait.Jitter(retry, 0.5)
		retry = min(2*retry, longestRetry)
		if now := k.fail(err); now.problem == notServed && !now.served {
			// Discovery wakes it. Its objects are kept: a CRD that was forced out brings them back with it.
			delay, retry = 24*time.Hour, firstRetry
		} else if resumed && k.position == "" {
			// The server answers, and the gap grows until the next list.
			delay, retry = 0, firstRetry
		}
		if !pause(ctx, delay, k.wake) {
			return
		}
	}
}

func (k *kindWatcher) fail(err error) status {
	problem, before := reconnecting, k.current().problem
	k.failures++
	switch {
	case apierrors.IsForbidden(err):
		problem = forbidden
	case apierrors.IsNotFound(err):
		problem, k.position = notServed, ""
	case apierrors.IsResourceExpired(err), apierrors.IsGone(err), errors.Is(err, errWentBack),
		apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge):
		k.position = ""
	}
	if problem == reconnecting && before == starting && k.failures < firstAttempts {
		problem = starting
	}
	if before != problem {
		entry := k.config.Log.Debug()
		if problem == forbidden || before == starting {
			entry = k.config.Log.Warn()
			signal(k.beatSoon)
		}
		entry.Err(err).Str("kind", k.groupKind).Msg("not watched; " + problem)
		if problem == notServed {
			signal(k.rediscover)
		}
	}
	return k.update(func(s *status) { s.problem = problem })
}

func (k *kindWatcher) listAndWatch(ctx context.Context, at endpoint) error {
	if k.position == "" {
		if err := k.list(ctx, at); err != nil {
			return err
		}
	}
	k.markBusy()
	timeout := wait.Jitter(watchTimeout, 1)
	ctx, cancel := context.WithTimeout(ctx, timeout+requestTimeout)
	defer cancel()
	body, err := k.api.open(ctx, at.path(), url.Values{
		"watch": {"true"}, "allowWatchBookmarks": {"true"}, "resourceVersion": {k.position},
		"timeoutSeconds": {strconv.Itoa(int(timeout.Seconds()))},
	})
	if err != nil {
		return err
	}
	defer body.Close()

	// What was written during a break arrives now, in a burst. The server's present version marks where that ends.
	opened := k.api.now()
	var present metav1.List
	if opened.Sub(k.caughtUp) > promptly {
		if err := k.api.get(ctx, at.path(), url.Values{"limit": {"1"}}, &present); err != nil {
			return err
		}
	}
	// The server would hold a watch from the future open, and send nothing.
	if order, _ := record.CompareResourceVersions(present.ResourceVersion, k.position); order < 0 {
		return errWentBack
	}
	live := k.api.now()
	k.update(func(s *status) {
		if s.problem != "" || live.Sub(s.busySince) > promptly {
			s.problem, s.liveSince = "", live
			signal(k.beatSoon)
		}
		s.busySince = time.Time{}
	})
	return k.receive(body, opened, present.ResourceVersion)
}

// receive reads a watch until it ends. Versions up to backlog were written before it was opened.
func (k *kindWatcher) receive(body io.Reader, opened time.Time, backlog string) error {
	decoder := json.NewDecoder(body)
	decoder.UseNumber()
	brokeAt := k.caughtUp
	for {
		var event struct {
			Type   track.Action
			Object tree.Map
		}
		waiting := k.api.now()
		err := decoder.Decode(&event)
		now := k.api.now()
		if event.Type == "ERROR" {
			return statusError(event.Object)
		}
		// A probe that the server answered well into this wait shows that nothing was pending then.
		if confirmed := k.api.lastConfirmed(); confirmed.After(k.caughtUp) && confirmed.Sub(waiting) > settleTime {
			k.caughtUp = confirmed
		}
		// A silent link or a suspended machine delivers late without breaking the watch.
		silent := now.Sub(latest(k.caughtUp, waiting)) > 2*k.config.Heartbeat+5*time.Second || k.api.stalledAfter(opened)
		switch {
		case errors.Is(err, io.EOF):
			if !silent && now.Sub(opened) > settleTime {
				k.caughtUp = now
			}
			return nil
		case err != nil:
			return err
		case silent:
			return errFellBehind
		}

		version := tree.String(event.Object, "metadata", "resourceVersion")
		sighting := track.Sighting{Action: event.Type, Object: event.Object, At: now}
		if order, ok := record.CompareResourceVersions(version, backlog); ok && order <= 0 {
			sighting.NotBefore = brokeAt
		} else {
			k.caughtUp = now
		}
		if event.Type != "BOOKMARK" {
			if err := k.report(sighting); err != nil {
				return err
			}
		}
		k.position = version
		if k.api.now().Sub(now) > promptly {
			return errFellBehind
		}
	}
}

// statusError reads a failure that came inside the stream, such as 410 Gone.
func statusError(status tree.Map) error {
	var failure apierrors.StatusError
	text, err := json.Marshal(status)
	if err == nil {
		err = json.Unmarshal(text, &failure.ErrStatus)
	}
	return errors.Join(&failure, err)
}

func (k *kindWatcher) report(sighting track.Sighting) error {
	records, err := k.tracker.Observe(sighting)
	if err != nil {
		// One unusable object must not stop its kind.
		k.config.Log.Error().Err(err).Str("kind", k.groupKind).Msg("an object was not recorded")
		return nil
	}
	if definesKinds(k.groupKind) && records.Len() > 0 {
		signal(k.rediscover)
	}
	return k.send(records)
}

func (k *kindWatcher) markBusy() {
	now := k.api.now()
	k.update(func(s *status) { s.busySince = now })
}

func (k *kindWatcher) send(records record.Batch) error {
	k.markBusy()
	defer k.update(func(s *status) { s.busySince = time.Time{} })
	return k.emit(records)
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
