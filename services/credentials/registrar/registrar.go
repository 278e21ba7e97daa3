// Package registrar keeps an authority at work: it renews the servers' certificates, tells NATS what is revoked,
// and gives each cluster of a hub a credential in a Secret that only that cluster may read.
//
// A cluster proves who it is with the hub's own sign-in for add-ons, so Fleetline adds no enrolment endpoint.
package registrar

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/services/credentials/authority"
)

const (
	// A server that has restarted with old files is put right this often.
	retellInterval  = time.Minute
	certifyInterval = time.Hour
	stepTimeout     = 2 * time.Minute
)

// Config says what a registrar looks after.
type Config struct {
	Storage authority.Storage
	// Hosts are added to the servers' certificates.
	Hosts []string
	// NATS, if set, is told of revocations and of new certificates.
	NATS   string
	Access stream.Access

	// Hub, if set, gets a Secret in Namespace for each of Clusters, and for each cluster that has the add-on named AddOn.
	Hub              *rest.Config
	Namespace, AddOn string
	Clusters         []string
	// Term is how long a credential lasts. Grace is how long one outlasts its add-on, so that the end of a detach is recorded.
	Term, Grace time.Duration

	Interval time.Duration
	Metrics  prometheus.Registerer
	Log      zerolog.Logger
}

// Registrar works in passes, each of which mends whatever it finds.
type Registrar struct {
	Config
	hub     *hub
	gauges  gauges
	trouble atomic.Pointer[error]

	certified, told time.Time
	// toldOf is the authority as NATS last heard of it.
	toldOf string
}

// Open makes the authority if there is none. A later pass never does, since a new one would shut the whole fleet out.
func Open(ctx context.Context, config Config) (_ *Registrar, err error) {
	r := &Registrar{Config: config, gauges: newGauges(config.Metrics), certified: time.Now()}
	r.trouble.Store(new(errors.New("starting")))
	if config.Hub != nil {
		if r.hub, err = newHub(config); err != nil {
			return nil, err
		}
	}
	if _, err := authority.Load(ctx, r.Storage); errors.Is(err, authority.ErrMissing) {
		if err := r.hub.checkUnused(ctx, r.Storage); err != nil {
			return nil, err
		}
		r.Log.Info().Stringer("authority", r.Storage).Msg("making a new authority; back it up")
	}
	_, err = authority.Init(ctx, r.Storage, r.Hosts)
	return r, err
}

// Ready says what the last pass could not do, or returns nil.
func (r *Registrar) Ready(context.Context) error { return *r.trouble.Load() }

// Run blocks until ctx ends.
func (r *Registrar) Run(ctx context.Context) {
	if r.hub != nil {
		defer r.hub.start(ctx)()
	}
	seldom := r.Log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Minute})
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		err := r.pass(ctx)
		r.trouble.Store(&err)
		if err == nil {
			r.gauges.passed.SetToCurrentTime()
		} else if ctx.Err() == nil {
			seldom.Warn().Err(err).Msg("not everything could be done; trying again")
		}
	}, r.Interval)
}

func (r *Registrar) pass(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	a, err := authority.Load(ctx, r.Storage)
	if err != nil {
		return err
	}
	var certifying error
	if time.Since(r.certified) > certifyInterval {
		if _, certifying = authority.Init(ctx, r.Storage, r.Hosts); certifying == nil {
			r.certified = time.Now()
		}
	}
	r.gauges.show(a)
	// A revocation does not wait for a fleet's enrolment.
	return errors.Join(certifying, r.tell(ctx, a), r.enrol(ctx, a))
}

func (r *Registrar) tell(ctx context.Context, a *authority.Authority) error {
	if r.NATS == "" || a.TrustStamp() == r.toldOf && time.Since(r.told) < retellInterval {
		return nil
	}
	servers, err := a.Connect(r.NATS, r.Access, r.Log)
	if err != nil {
		return err
	}
	defer servers.Close()
	count, err := servers.Tell(ctx, r.Storage)
	if err != nil {
		return err
	}
	if a.TrustStamp() != r.toldOf {
		r.Log.Info().Int("servers", count).Msg("NATS has the revocations")
	}
	reloaded, err := servers.Reload(ctx, a)
	if len(reloaded) > 0 {
		r.Log.Info().Strs("servers", reloaded).Msg("asked NATS to read its new certificate")
	}
	if err == nil {
		r.toldOf, r.told = a.TrustStamp(), time.Now()
	}
	return err
}
