package stall

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// Reports comes before an object's own words in evidence, and StillHas before a Namespace's in a summary.
const (
	Reports  = " reports "
	StillHas = "says that it still has "
)

// account gives a sentence on the duration, and one on each link.
func account(chain []link) []string {
	t := chain[0].timeline
	took := wording.Duration(t.whole.Duration())
	var sentences []string
	switch {
	case t.WentAtOnce() && t.Gone.Precision == record.Interval:
		return []string{fmt.Sprintf("%s went unobserved, between %s and %s.",
			t, wording.Time(t.Gone.Earliest), wording.Time(t.Gone.Latest))}
	case t.Gone != nil && t.whole.Duration() == 0 && t.Gone.Latest.After(t.whole.Until):
		return []string{fmt.Sprintf("%s was asked to go at %s and was gone by %s. How long that took is not known.",
			t, wording.Time(t.whole.Since), wording.Time(t.Gone.Latest))}
	case t.Reported && t.Gone != nil && t.whole.Duration() == 0:
		return []string{fmt.Sprintf("%s went at %s. Only %s tell of it.", t, wording.Time(t.whole.Until), t.IndirectSources())}
	case t.Gone != nil && t.whole.Duration() == 0:
		return []string{fmt.Sprintf("%s was deleted at %s, and nothing held it.", t, wording.Time(t.whole.Until))}
	case t.Gone == nil && t.Reported:
		sentences = append(sentences, fmt.Sprintf("%s was still there %s after it was asked to go. Whether it has gone since is not known.",
			t, took))
	case t.Gone == nil && t.Dating == record.Undated && t.whole.Duration() <= time.Second:
		sentences = append(sentences, fmt.Sprintf("%s has been deleting since %s.", t, wording.Time(t.whole.Since)))
	case t.Gone == nil && t.Dating == record.Undated:
		sentences = append(sentences, fmt.Sprintf("%s has been deleting since %s, for at least %s.", t, wording.Time(t.whole.Since), took))
	case t.Gone == nil:
		sentences = append(sentences, fmt.Sprintf("%s has been deleting for %s.", t, took))
	case t.Gone.Precision == record.Interval || t.Reported:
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

func (l link) predicate() string {
	waited, held := "waited "+wording.Duration(l.Duration()), "was held"
	if l.current() && !l.Reported {
		waited, held = "has waited "+wording.Duration(l.Duration()), "is held"
	}
	switch lingering := l.lingering(l.step); {
	case l.heldByRemains(l.step):
		return l.tense(StillHas, "said that it still had ") + l.remains().String()
	case l.basis == byTiming:
		return fmt.Sprintf("%s by %s, which seems to wait for %s (%s)",
			held, describe(l.holders()), l.blocker, wording.Duration(l.Duration()))
	case l.phase == Finalizers:
		return fmt.Sprintf("%s by %s", held, describe(l.holders()))
	case l.blocker == nil && l.basis == byKubernetes && len(lingering) > 0:
		return fmt.Sprintf("%s for %s: %s", waited, l.waitingFor(l.step), l.census(lingering))
	}
	return fmt.Sprintf("%s for %s", waited, l.waitingFor(l.step))
}

// name says where an object is, if not beside this one.
func (t *timeline) name(other *lifecycle.Life) string {
	if other.Cluster != t.Cluster {
		return other.String() + " on " + other.Cluster
	}
	return other.String()
}

// census names a few objects, and counts many by kind.
func (t *timeline) census(lives []*lifecycle.Life) string {
	var names, kinds []string
	counts := map[string]int{}
	for _, life := range lives {
		if counts[life.Kind]++; counts[life.Kind] == 1 {
			kinds = append(kinds, life.Kind)
		}
		names = append(names, t.name(life))
	}
	if slices.Sort(names); len(lives) <= 3 {
		return wording.List(slices.Compact(names))
	}
	slices.SortFunc(kinds, func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	for i, kind := range kinds {
		kinds[i] = wording.Count(counts[kind], kind)
	}
	return wording.List(kinds)
}

// describe gives "finalizer example.com/x (added by y; 17s, 12s of it alone)".
func describe(holds []hold) string {
	texts := make([]string, len(holds))
	for i, h := range holds {
		details := wording.Duration(h.held)
		if h.alone > 0 && wording.Duration(h.alone) != details {
			details += ", " + wording.Duration(h.alone) + " of it alone"
		}
		if h.AddedBy != "" && kubernetesOwn[h.Name] == "" {
			details = "added by " + h.AddedBy + "; " + details
		}
		texts[i] = fmt.Sprintf("%s (%s)", h.Name, details)
	}
	return finalizerNames(texts)
}

func namesOf(holds []hold) []string {
	names := make([]string, len(holds))
	for i, h := range holds {
		names[i] = h.Name
	}
	return names
}

// evidence lists the request, each release and the end.
func (l link) evidence() []finding.Evidence {
	var evidence []finding.Evidence
	note := func(when lifecycle.When, version, text string) {
		when.Version = version
		evidence = append(evidence, l.Witness(when, text))
	}
	for i, s := range l.stretches {
		if i == 0 {
			text := l.String() + " is asked to go"
			if l.Reported && l.AskedBy == nil {
				text = l.String() + " has been asked to go by now"
			}
			text += wording.By("", l.AskedBy)
			if s.version.GraceSeconds > 0 {
				text += fmt.Sprintf(", with %ds of grace", s.version.GraceSeconds)
			}
			if len(s.version.Finalizers) > 0 {
				text += "; it has " + finalizerNames(s.version.Finalizers)
			}
			note(*l.Requested, s.version.ResourceVersion, text)
		} else if _, removed := record.DiffFinalizers(l.stretches[i-1].version.Finalizers, s.version.Finalizers); len(removed) > 0 {
			note(s.version.When, s.version.ResourceVersion,
				fmt.Sprintf("%s loses %s", l, finalizerNames(removed))+wording.By(", removed", s.version.By))
			if s.version.ByTiming {
				evidence[len(evidence)-1].Confidence = finding.Inferred
			}
		}
	}
	if l.basis == byCatalogue {
		evidence = append(evidence, finding.Evidence{Time: l.Since, Confidence: finding.Inferred, Object: l.Key,
			Text: fmt.Sprintf("%s waits for %s, as the catalogue says of %s",
				l, l.waitingFor(l.step), finalizerNames(namesOf(l.holders())))})
	}
	if l.basis == byTiming {
		evidence = append(evidence, finding.Evidence{Time: l.Since, Confidence: finding.Inferred, Object: l.Key,
			Text: fmt.Sprintf("%s waits for %s, which it owns: the finalizer stays as long as that does", l, l.blocker)})
	}
	for _, complaint := range l.Complaints {
		evidence = append(evidence, finding.Evidence{
			Time: l.ComplainedAt, Confidence: finding.Observed, Object: l.Key, Text: l.String() + Reports + complaint,
		})
	}
	if l.Gone != nil {
		text, version := l.String()+" is gone", ""
		if last := l.Last(); last.Deleted() && l.Gone.Precision != record.Interval {
			if version = last.ResourceVersion; len(last.Finalizers) > 0 {
				text = fmt.Sprintf("%s loses %s and is gone", l, finalizerNames(last.Finalizers))
			}
			if last.By != nil && last.By.Deletes() {
				text += wording.By(", deleted", last.By)
			} else {
				text += wording.By(", removed", last.By)
			}
		}
		if note(*l.Gone, version, text); l.Last().ByTiming {
			evidence[len(evidence)-1].Confidence = finding.Inferred
		}
	}
	return evidence
}
