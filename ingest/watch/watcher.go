// Package watch records a live cluster. It only ever lists and watches.
//
// It drives client-go's REST client itself rather than through informers, which
// hide disconnects and relists, decode a whole list at once, and queue without bound.
//
// On an unbroken watch every version is reported, stamped on receipt. After a
// short break the missed versions are reported with the interval they fell in.
// After a relist only each object's net change is known, and coverage has a gap.
package watch

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"k8s.io/client-go/rest"

	"github.com/fleetline/fleetline/ingest/redact"
	"github.com/fleetline/fleetline/schema/record"
)

// DefaultHeartbeat keeps a large fleet's idle traffic low.
const DefaultHeartbeat = 10 * time.Second

// Config says which cluster to record, and where the records go.
type Config struct {
	REST     *rest.Config
	Rules    Rules
	Redactor *redact.Redactor
	// Heartbeat is how often coverage is extended. Zero means DefaultHeartbeat.
	Heartbeat time.Duration
	Log       zerolog.Logger
}

// Emit takes records. It is called from many goroutines, and may block. It may
// fail only once the watcher's context has ended, since a record is made only once.
type Emit func(record.Batch) error

// Watcher records one cluster.
type Watcher struct {
	config  Config
	api     *apiServer
	source  string
	started time.Time
	emit    Emit

	// listSlots spares the API server a hundred lists at once.
	listSlots  chan struct{}
	rediscover chan struct{}
	beatSoon   chan struct{}
	running    sync.WaitGroup

	mu    sync.Mutex
	kinds map[string]*kindWatcher
	// skipped holds the kinds that have no watcher, with the reason.
	skipped    map[string]string
	clusterUID string
	ready      bool
}

// Connect checks that the cluster answers and accepts the credentials.
func Connect(ctx context.Context, config Config) (*Watcher, error) {
	if err := config.Rules.check(); err != nil {
		return nil, err
	}
	config.Heartbeat = cmp.Or(config.Heartbeat, DefaultHeartbeat)
	api, err := dial(config.REST)
	if err != nil {
		return nil, fmt.Errorf("the kubeconfig cannot be used (%w); mend it, or choose another with --kubeconfig", err)
	}
	if _, err = api.probe(ctx); err == nil {
		_, _, err = api.resources(ctx)
	}
	if err != nil {
		return nil, explain(config.REST.Host, err)
	}
	return &Watcher{
		config: config, api: api,
		source: "watch-" + rand.Text()[:12], started: api.now(),
		listSlots: make(chan struct{}, 4), rediscover: make(chan struct{}, 1), beatSoon: make(chan struct{}, 1),
		kinds: map[string]*kindWatcher{},
	}, nil
}

// Run records until ctx ends. Failures are retried, and show in the coverage.
func (w *Watcher) Run(ctx context.Context, emit Emit) {
	w.emit = emit
	w.running.Go(func() { w.followDiscovery(ctx) })
	w.running.Go(func() { w.reportCoverage(ctx) })
	w.running.Wait()
}

// Ready reports whether every kind has been listed or refused, and the API server still answers.
func (w *Watcher) Ready() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.ready
}

// signal wakes a goroutine, unless a wake-up is pending already.
func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

// pause waits for a time or a signal, and reports whether to go on.
func pause(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	select {
	case <-ctx.Done():
		return false
	case <-wake:
	case <-time.After(d):
	}
	return true
}
