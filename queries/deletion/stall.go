package deletion

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/lifecycle"
	"github.com/fleetline/fleetline/queries/phrase"
)

// The causes of stalls.
const (
	// FinalizerPending means that the holder is known and its reason is not.
	FinalizerPending    = "finalizer-pending"
	WaitingOnDependents = "waiting-on-dependents"
)

// link is one object on the way from a stall to what held it, with the step that mattered most.
type link struct {
	*timeline
	step
}

// chainOf follows the decisive step of each deletion down to one that waited for no other.
func chainOf(t *timeline) []link {
	var chain []link
	for within := t.whole; t != nil; {
		s := t.decisive(within)
		chain = append(chain, link{t, s})
		t, within = s.blocker, s.Interval
	}
	return chain
}

// decisive is what an open deletion waits for now, or what a finished one waited for longest.
// Steps that wait for the same thing count as one, which has the finalizers of the longest:
// a finalizer that merely went last is not to blame alone.
func (t *timeline) decisive(within coverage.Interval) step {
	type awaited struct {
		phase   string
		blocker *timeline
	}
	type tally struct {
		step
		total, longest time.Duration
	}
	tallies := map[awaited]*tally{}
	best := &tally{step: step{phase: Grace}}
	for i, s := range t.steps {
		if s.Interval = s.Clip(within); s.Duration() == 0 {
			continue
		}
		key := awaited{s.phase, s.blocker}
		if tallies[key] == nil {
			tallies[key] = &tally{step: s}
		}
		sum, ongoing := tallies[key], t.Gone == nil && i == len(t.steps)-1
		sum.Until, sum.total = s.Until, sum.total+s.Duration()
		if ongoing || s.Duration() > sum.longest {
			sum.finalizers, sum.longest = s.finalizers, s.Duration()
		}
		// A step that has only just begun says little about an old stall.
		if ongoing && s.Duration() > lifecycle.Slack || best.phase == Grace || s.phase != Grace && sum.total > best.total {
			best = sum
		}
	}
	if best.total == 0 {
		return step{}
	}
	return best.step
}

// holders lists the finalizers that decided a step: those still there, or else the last to let go.
func (l link) holders() []hold {
	holders := slices.DeleteFunc(slices.Clone(l.holds), func(h hold) bool { return !slices.Contains(l.finalizers, h.Name) })
	slices.Reverse(holders)
	return holders
}

// lingering lists the dependents that were still there, and not terminating, as a step ended.
func (l link) lingering() []*lifecycle.Life {
	var lives []*lifecycle.Life
	for _, w := range l.waits {
		if !w.Until.Before(l.Until.Add(-briefest)) && (w.dependent.Requested == nil || w.dependent.Terminating().Since.After(l.Until.Add(-briefest))) {
			lives = append(lives, w.dependent)
		}
	}
	return lives
}

func (j *Judge) stall(t *timeline) finding.Finding {
	d := t.deletion()
	chain := chainOf(t)
	f := finding.Finding{
		ID: stallID(t), Type: finding.Stall, Cause: FinalizerPending, Cluster: t.Cluster, Subject: t.Ref,
		Start: d.Start, End: d.End, DurationSeconds: d.DurationSeconds, Confidence: finding.Observed,
	}
	if slices.Contains([]string{NamespaceContent, Instances, Dependents}, chain[0].phase) {
		f.Cause = WaitingOnDependents
	}
	for _, l := range chain {
		if l.inferred {
			f.Confidence = finding.Inferred
		}
		f.Related = append(f.Related, l.Key)
	}
	for _, l := range slices.Backward(chain) {
		for _, h := range l.holders() {
			if kubernetesOwn[h.Name] == "" {
				f.Actors = append(f.Actors, h.AddedBy)
			}
		}
	}
	others := j.relate(&f, t, chain, map[*lifecycle.Life]bool{t.Life: true})
	told := tell(chain, true)
	f.Summary, f.Evidence, f.Unknowns, f.NextSteps = d.Summary+alsoStalled(others), told.Evidence, told.Unknowns, told.NextSteps
	return f.Tidy()
}

// relate adds every dependent to the related objects, the slowest first, and returns the stalled ones that the chain does not name.
func (j *Judge) relate(f *finding.Finding, t *timeline, chain []link, seen map[*lifecycle.Life]bool) (stalled []*timeline) {
	waits := slices.Clone(t.waits)
	slices.SortStableFunc(waits, func(a, b wait) int { return cmp.Compare(b.Duration(), a.Duration()) })
	for _, w := range waits {
		if seen[w.dependent] {
			continue
		}
		seen[w.dependent] = true
		f.Related = append(f.Related, w.dependent.Key)
		if w.dependent.Requested == nil {
			continue
		}
		dependent := j.timeline(w.dependent)
		if j.stalled(dependent) && !slices.ContainsFunc(chain, func(l link) bool { return l.Life == w.dependent }) {
			stalled = append(stalled, dependent)
		}
		stalled = append(stalled, j.relate(f, dependent, chain, seen)...)
	}
	return stalled
}

func alsoStalled(others []*timeline) string {
	if len(others) == 0 {
		return ""
	}
	var names, finalizers []string
	for _, other := range others {
		names = append(names, other.String())
		chain := chainOf(other)
		for _, h := range chain[len(chain)-1].holders() {
			finalizers = append(finalizers, h.Name)
		}
	}
	slices.Sort(names)
	slices.Sort(finalizers)
	text := " Stalled with it: " + phrase.List(slices.Compact(names))
	if len(finalizers) > 0 {
		text += ", on " + finalizerNames(slices.Compact(finalizers))
	}
	return text + "."
}
