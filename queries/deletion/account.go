package deletion

import (
	"fmt"
	"slices"

	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/lifecycle"
	"github.com/fleetline/fleetline/queries/phrase"
	"github.com/fleetline/fleetline/schema/record"
)

// Reports comes before an object's own words in evidence.
const Reports = " reports "

// Account is what lies behind a deletion's summary, whether or not it stalled.
type Account struct {
	Evidence []finding.Evidence
	Unknowns []string
	// NextSteps is empty unless it stalled.
	NextSteps []string
}

// Tell gives the account of a life that has been asked to go.
func Tell(world *lifecycle.World, l *lifecycle.Life, stalled bool) Account {
	return tell(chainOf(newTimeline(world, l, nil)), stalled)
}

func tell(chain []link, stalled bool) Account {
	var told Account
	for _, l := range chain {
		told.Evidence, told.Unknowns = append(told.Evidence, l.evidence()...), append(told.Unknowns, l.gaps()...)
	}
	top, root := chain[0], chain[len(chain)-1]
	if stalled {
		told.Unknowns, told.NextSteps = append(told.Unknowns, root.unknownReason()), root.nextSteps(top.timeline)
	}
	who := "Who deleted it"
	if slices.ContainsFunc(slices.Concat(top.holds, root.holds), func(h hold) bool { return h.Released }) {
		who += ", and who removed each finalizer"
	}
	told.Unknowns = append(told.Unknowns, who+": only the audit log shows that.")
	return told
}

// account gives a sentence on the duration, and one on each link.
func account(chain []link) []string {
	t := chain[0].timeline
	took := phrase.Duration(t.whole.Duration())
	var sentences []string
	switch {
	case t.WentAtOnce() && t.Gone.Precision == record.Interval:
		return []string{fmt.Sprintf("%s went unobserved, between %s and %s.", t, phrase.Time(t.Gone.Earliest), phrase.Time(t.Gone.Latest))}
	case t.Gone != nil && t.whole.Duration() == 0:
		return []string{fmt.Sprintf("%s was deleted at %s, and nothing held it.", t, phrase.Time(t.whole.Until))}
	case t.Gone == nil:
		sentences = append(sentences, fmt.Sprintf("%s has been deleting for %s.", t, took))
	case t.Gone.Precision == record.Interval:
		sentences = append(sentences, fmt.Sprintf("%s took at least %s to delete.", t, took))
	default:
		sentences = append(sentences, fmt.Sprintf("%s took %s to delete.", t, took))
	}
	for i, l := range chain {
		subject := "It"
		if i > 0 {
			subject = "That"
		}
		if l.phase != "" {
			sentences = append(sentences, subject+" "+l.predicate()+".")
		}
	}
	return sentences
}

// current reports whether the link's step still lasts.
func (l link) current() bool {
	if l.Gone != nil || len(l.steps) == 0 {
		return false
	}
	last := l.steps[len(l.steps)-1]
	return last.phase == l.phase && last.blocker == l.blocker && slices.Equal(last.finalizers, l.finalizers)
}

func (l link) predicate() string {
	waited, held := "waited "+phrase.Duration(l.Duration()), "was held"
	if l.current() {
		waited, held = "has waited "+phrase.Duration(l.Duration()), "is held"
	}
	switch {
	case l.inferred:
		return fmt.Sprintf("%s by %s, which seems to wait for %s (%s)", held, describe(l.holders()), l.blocker, phrase.Duration(l.Duration()))
	case l.phase == Finalizers:
		return fmt.Sprintf("%s by %s", held, describe(l.holders()))
	case l.blocker == nil && len(l.lingering()) > 0:
		return fmt.Sprintf("%s for %s: %s", waited, l.waitingFor(), phrase.List(names(l.lingering())))
	}
	return fmt.Sprintf("%s for %s", waited, l.waitingFor())
}

func names(lives []*lifecycle.Life) []string {
	texts := make([]string, len(lives))
	for i, life := range lives {
		texts[i] = life.String()
	}
	return texts
}

// describe gives "finalizer example.com/x (added by y; 17s, 12s of it alone)".
func describe(holds []hold) string {
	texts := make([]string, len(holds))
	for i, h := range holds {
		details := phrase.Duration(h.held)
		if h.alone > 0 && phrase.Duration(h.alone) != details {
			details += ", " + phrase.Duration(h.alone) + " of it alone"
		}
		if h.AddedBy != "" && kubernetesOwn[h.Name] == "" {
			details = "added by " + h.AddedBy + "; " + details
		}
		texts[i] = fmt.Sprintf("%s (%s)", h.Name, details)
	}
	return finalizerNames(texts)
}

// evidence lists the request, each release and the end.
func (l link) evidence() []finding.Evidence {
	var evidence []finding.Evidence
	note := func(when lifecycle.Moment, version, text string) {
		when.Version = version
		evidence = append(evidence, l.Witness(when, text))
	}
	for i, s := range l.stretches {
		if i == 0 {
			text := l.String() + " is asked to go"
			if s.version.GraceSeconds > 0 {
				text += fmt.Sprintf(", with %ds of grace", s.version.GraceSeconds)
			}
			if len(s.version.Finalizers) > 0 {
				text += "; it has " + finalizerNames(s.version.Finalizers)
			}
			note(*l.Requested, s.version.ResourceVersion, text)
		} else if removed := slices.DeleteFunc(slices.Clone(l.stretches[i-1].version.Finalizers), func(name string) bool {
			return slices.Contains(s.version.Finalizers, name)
		}); len(removed) > 0 {
			note(s.version.When, s.version.ResourceVersion, fmt.Sprintf("%s loses %s", l, finalizerNames(removed)))
		}
	}
	if l.inferred {
		evidence = append(evidence, finding.Evidence{Time: l.Since, Confidence: finding.Inferred, Object: l.Key,
			Text: fmt.Sprintf("%s waits for %s, which it owns: the finalizer stays as long as that does", l, l.blocker)})
	}
	for _, complaint := range l.Complaints {
		evidence = append(evidence, finding.Evidence{Time: l.ComplainedAt, Confidence: finding.Observed, Object: l.Key, Text: l.String() + Reports + complaint})
	}
	if l.Gone != nil {
		text, version := l.String()+" is gone", ""
		if last := l.Last(); last.Deleted() && l.Gone.Precision != record.Interval {
			if version = last.ResourceVersion; len(last.Finalizers) > 0 {
				text = fmt.Sprintf("%s loses %s and is gone", l, finalizerNames(last.Finalizers))
			}
		}
		note(*l.Gone, version, text)
	}
	return evidence
}
