package stall

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// The programs with which people, and not controllers, write.
var handTools = []string{"kubectl", "kubectl.exe", "oc", "oc.exe", "k9s", "curl", "Mozilla"}

func byHand(r *record.Request) bool { return slices.Contains(handTools, r.Program()) }

// releaseOf returns the version in which a finalizer went, or nil.
func releaseOf(l *lifecycle.Life, finalizer string) *lifecycle.Version {
	for i := len(l.Versions) - 1; i >= 0; i-- {
		if v := &l.Versions[i]; slices.Contains(v.Finalizers, finalizer) {
			if v.Deleted() {
				return v
			} else if i+1 < len(l.Versions) {
				return &l.Versions[i+1]
			}
			break
		}
	}
	return nil
}

// acts says who deleted each object on the chain, and who removed its finalizers.
func (e *examination) acts() (texts, users []string) {
	type act struct {
		by   *record.Request
		text string
	}
	var acts []act
	for _, l := range e.chain {
		object, owner := "it", ""
		if l.timeline != e.top {
			object, owner = e.top.name(l.Life), " from "+e.top.name(l.Life)
		}
		if l.AskedBy != nil {
			acts = append(acts, act{l.AskedBy, "deleted " + object})
		}
		for _, h := range l.holds {
			if h.remover != nil && h.timed {
				acts = append(acts, act{h.remover, "seems to have removed " + h.Name + owner})
			} else if h.remover != nil {
				acts = append(acts, act{h.remover, "removed " + h.Name + owner})
			}
		}
		if last := l.Last(); last.Deleted() && last.By != nil && last.By != l.AskedBy && last.By.Deletes() {
			acts = append(acts, act{last.By, "ended the deletion of " + l.String()})
		}
	}
	slices.SortStableFunc(acts, func(a, b act) int { return a.by.Time.Compare(b.by.Time) })
	for _, a := range acts {
		text := a.by.Who() + " " + a.text
		if after := a.by.Time.Sub(e.top.whole.Since); a.by != e.top.AskedBy && after > 0 {
			text += " at +" + wording.Duration(after)
		}
		texts, users = append(texts, text), append(users, a.by.User)
	}
	return texts, users
}

// unknownAuthors is empty if the audit log has shown them all.
func (e *examination) unknownAuthors() string {
	var unknown []string
	if e.top.AskedBy == nil {
		unknown = append(unknown, "who deleted it")
	}
	if slices.ContainsFunc(slices.Concat(e.top.holds, e.roots[0].holds), func(h hold) bool { return h.Released && h.remover == nil }) {
		unknown = append(unknown, "who removed each finalizer")
	}
	if len(unknown) == 0 {
		return ""
	}
	return "W" + strings.Join(unknown, ", and ")[1:] + ": only the audit log shows that."
}

// lastRefusal returns a write that was refused late in a step. An early one may have been a restart.
func (l link) lastRefusal() (last *record.Request, count int) {
	for _, r := range l.Refusals {
		if !r.Time.Before(l.Since) && !r.Time.After(l.Until) {
			last, count = r, count+1
		}
	}
	// A controller that fails backs off to about 17 minutes.
	if last == nil || l.Until.Sub(last.Time) > min(20*time.Minute, l.Duration()*2/3) {
		return nil, 0
	}
	return last, count
}

func (l link) refusalEvidence(r *record.Request) finding.Evidence {
	return observed(l.Life, r.Time, fmt.Sprintf("a write to %s by %s is refused: %d %s", l, r.Who(), r.Code, r.Message))
}

// writesRefused keeps the cause open, since the writer need not be the holder.
func (e *examination) writesRefused(l link) *reason {
	last, count := l.lastRefusal()
	if last == nil || l.phase != Finalizers {
		return nil
	}
	r := &reason{
		cause: FinalizerPending, culprit: last.User + last.Message, evidence: []finding.Evidence{l.refusalEvidence(last)},
		sentence: fmt.Sprintf("The API server refused %s to %s, the last by %s: %d %s.",
			wording.Count(count, "write"), l, last.Who(), last.Code, strings.TrimSuffix(last.Message, ".")),
		unknowns: []string{"Whether those writes would have removed the finalizer."},
	}
	if l.current() {
		r.steps = []string{fmt.Sprintf("Mend what makes the API server refuse %s, so that it can finish.", last.User)}
	}
	return r
}
