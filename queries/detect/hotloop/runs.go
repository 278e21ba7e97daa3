package hotloop

import (
	"maps"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding/conclusion"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// run is one track's unbroken looping, under the pattern that most of its writes have.
type run struct {
	// Key is the object, or the owner of what is created. kind is that of what is written.
	record.Key
	kind record.Key
	pattern
	scope, track              string
	first, last               time.Time
	firstVersion, lastVersion string
	writes, removed           uint64
	// looped leaves out the gaps, which come between the run's pieces.
	looped  time.Duration
	pieces  uint64
	writers []string
	turns   []turn

	// proof is nil unless the run is confirmed as a loop.
	proof
}

func (r *run) interval() coverage.Interval { return coverage.Interval{Since: r.first, Until: r.last} }

func (r *run) overlaps(within coverage.Interval) bool {
	return !r.first.After(within.Until) && !r.last.Before(within.Since)
}

// quietBy counts only time that was watched, so a gap neither ends a loop nor starts another.
func (r *run) quietBy(covered *coverage.Cluster, t time.Time) bool {
	return covered.Covered(r.kind.GroupKind(), r.last, t) > Window
}

// coverageOf is that of the records which would show the run going on.
func (j *judge) coverageOf(r *run) *coverage.Cluster {
	if r.Class == record.ClassNoOp {
		return j.World.CoverageOf(r.Cluster).OfRequests(r.kind.GroupKind())
	}
	return j.World.CoverageOf(r.Cluster)
}

// rate is in writes a second.
func (r *run) rate() float64 {
	return float64(r.writes-r.pieces) / max(r.looped, time.Millisecond).Seconds()
}

// absorb takes in other writes, whether they are of the same time or of another.
func (r *run) absorb(other *run) {
	if other.first.Before(r.first) {
		r.first, r.firstVersion = other.first, other.firstVersion
	}
	if other.last.After(r.last) {
		r.last, r.lastVersion = other.last, other.lastVersion
	}
	r.writes, r.removed, r.writers = r.writes+other.writes, r.removed+other.removed, slices.Concat(r.writers, other.writers)
	r.looped, r.pieces = r.looped+other.looped, r.pieces+other.pieces
}

// couldLoop is what can be told without a look at the objects.
func (r *run) couldLoop() bool {
	switch r.Shape {
	case busy, spread:
		return r.looped >= sustained
	case creating:
		return r.writes-r.removed >= runawayChildren
	}
	return true
}

func ofShape(runs []*run, s shape) []*run {
	return slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return r.Shape != s || !r.couldLoop() })
}

// readRuns returns the runs of some kinds, joined across gaps. It keeps those of the rest of the fleet for comparison.
func (j *judge) readRuns(kinds []record.Key) (own []*run) {
	scopes, wanted := map[string]record.Ref{}, map[record.Key]bool{}
	for _, kind := range kinds {
		scopes[conclusion.ScopeOf(kind).Name], wanted[kind] = kind.Ref, true
	}
	j.fleet, j.runaways = map[record.Ref][]*run{}, map[objectID][]*run{}
	for _, r := range j.queryRuns(slices.Collect(maps.Keys(scopes))) {
		r.kind = record.Key{Cluster: r.Cluster, Ref: scopes[r.scope]}
		if r.couldLoop() {
			j.fleet[r.kind.Ref] = append(j.fleet[r.kind.Ref], r)
			if owner := (objectID{r.Cluster, r.UID}); r.Shape == creating {
				j.runaways[owner] = append(j.runaways[owner], r)
			}
		}
		if !wanted[r.kind] {
			continue
		}
		if last := len(own) - 1; last >= 0 && own[last].sameTrack(r) && !own[last].quietBy(j.coverageOf(r), r.first) {
			own[last].absorb(r)
		} else {
			own = append(own, new(*r))
		}
	}
	return own
}

func (r *run) sameTrack(other *run) bool {
	return r.Cluster == other.Cluster && r.scope == other.scope && r.Shape == other.Shape && r.track == other.track
}

func (j *judge) queryRuns(scopes []string) (runs []*run) {
	var read run
	var number, previous uint64
	columns := append(store.KeyColumns(&read.Key), &read.scope, &read.track, &number, store.JSON(&read.pattern), &read.first, &read.last,
		&read.writes, &read.removed, &read.firstVersion, &read.lastVersion, store.JSON(&read.turns))
	j.Scan(sqlFile("runs.sql"), store.Params{"scopes": scopes, "pause": int(Window.Seconds())}, columns, func() {
		r := new(read)
		r.writers = r.Actors
		if last := len(runs) - 1; last >= 0 && runs[last].sameTrack(r) && number == previous {
			runs[last].absorb(r)
		} else {
			runs = append(runs, r)
		}
		previous = number
	})
	for _, r := range runs {
		r.looped, r.pieces = r.interval().Duration(), 1
		if r.Shape == idle {
			r.proof = meaninglessWrites{}
		}
	}
	return runs
}

// strongest keeps the confirmed runs that no other explains.
func (j *judge) strongest(runs []*run) []*run {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return r.proof == nil })
	ofObject, order := map[record.Key][]*run{}, []shape{fighting, growing, idle, busy}
	for _, r := range runs {
		if slices.Contains(order, r.Shape) {
			ofObject[r.Key] = append(ofObject[r.Key], r)
		}
	}
	return slices.DeleteFunc(runs, func(r *run) bool {
		explains := func(other *run) bool {
			return r.overlaps(other.interval()) &&
				(r.Shape == busy || 2*r.interval().Clip(other.interval()).Duration() >= r.interval().Duration())
		}
		return slices.Contains(order, r.Shape) && slices.ContainsFunc(j.runaways[objectID{r.Cluster, r.UID}], explains) ||
			slices.ContainsFunc(ofObject[r.Key], func(other *run) bool {
				// A loop on a time that is cut to the second changes nothing in between.
				stronger := slices.Index(order, other.Shape) < slices.Index(order, r.Shape) ||
					other.Shape == idle && other.Class != r.Class && r.Class == record.ClassNoOp
				return stronger && explains(other)
			})
	})
}
