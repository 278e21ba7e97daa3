package hotloop

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

const (
	spikeFactor = 10
	// An object's own past is the hour before, of which leastPast must have been watched.
	past      = time.Hour
	leastPast = 10 * time.Minute
	// settling is how long an install or a rollout may keep an object busy.
	settling = 30 * time.Minute
	// The same object is compared on this many other clusters.
	leastPeers, mostPeers = 2, 20
)

// spike is the proof that an object is written far more than it was, or than it is elsewhere.
type spike struct {
	before, onset *sample
	// peers are in order of their rate.
	peers       []*sample
	againstPast bool
}

func (p *spike) usualElsewhere() float64 { return p.peers[len(p.peers)/2].rate() }

func (j *judge) confirmSpikes(runs []*run) {
	var objects []record.Key
	for _, r := range runs {
		objects = append(objects, r.Key)
	}
	j.readPeers(objects)

	var samples []*sample
	spikes := map[*run]*spike{}
	for _, r := range runs {
		life := j.life(r.Key)
		if life == nil {
			continue
		}
		p := &spike{
			before: newSample(life, coverage.Interval{Since: r.first.Add(-past), Until: r.first.Add(-time.Microsecond)}),
			onset:  newSample(life, coverage.Interval{Since: r.first.Add(-reach), Until: r.first.Add(lifecycle.Slack)}),
		}
		for peer := range j.peers(r.Key) {
			if s := newSample(peer, coverage.Interval{Since: r.first, Until: r.first.Add(sustained)}); s.Duration() == sustained &&
				j.watchedFor(r.kind, s, sustained-time.Second) {
				if p.peers = append(p.peers, s); len(p.peers) == mostPeers {
					break
				}
			}
		}
		spikes[r], samples = p, append(append(samples, p.before, p.onset), p.peers...)
	}
	j.count(samples)

	for r, p := range spikes {
		slices.SortStableFunc(p.peers, func(a, b *sample) int { return cmp.Compare(a.rate(), b.rate()) })
		// Work that follows a creation or a new spec is unlike the object's past, and rightly so.
		setToWork := r.first.Sub(p.before.life.Born.Latest) < leastPast || r.Class != record.ClassSpec && p.onset.toSpec > 0
		p.againstPast = !setToWork && p.before.watched() >= leastPast
		if p.againstPast && r.rate() >= spikeFactor*p.before.rate() ||
			!p.againstPast && (!setToWork || r.looped >= settling) && len(p.peers) >= leastPeers &&
				r.rate() >= spikeFactor*p.usualElsewhere() {
			r.proof = p
		}
	}
}

func (p *spike) tell(t *telling) {
	s := t.subject
	t.Cause, t.Confidence = RateSpike, finding.Inferred
	t.Summary = fmt.Sprintf("%s %s written %s by %s, changing %s: %s.",
		s.Ref, t.tense("is being", "was"), perSecond(s.rate()), writerName(s.Actors[0]), wording.List(s.Paths), s.extent())
	if p.againstPast {
		t.Loop.Before = p.before.figures()
		t.Summary += fmt.Sprintf(" In the %s before, it had %s.",
			wording.Duration(p.before.watched()), wording.Count(p.before.updates, "write"))
	}
	if len(p.peers) > 0 {
		t.Summary += fmt.Sprintf(" The same object had a median of %s in the first %s on %s.",
			wording.Count(p.peers[len(p.peers)/2].updates, "write"), wording.Duration(sustained),
			wording.Count(len(p.peers), "other cluster"))
	}
	for i := 0; i < len(p.peers) && !p.againstPast; i++ {
		// The finding rests on them. Without a UID they are not taken to be in the loop.
		t.Related = append(t.Related, p.peers[i].life.WithoutUID())
	}
	t.observed(s.first, s.Key, s.firstVersion, fmt.Sprintf("the first write at this rate, to %s", s.Ref))
	t.latest()
	t.Unknowns = append(t.Unknowns, "Whether it is real work: each write changes something, and only the rate is out of the ordinary.")
	t.NextSteps = append(t.NextSteps,
		fmt.Sprintf("Read the logs of %s from %s for retries. If the rate is normal, add the object to a catalogue's busyObjects.",
			addressee(s.Actors[0]), wording.Time(s.first)))
	t.unnamedWriter(s.Actors...)
}
