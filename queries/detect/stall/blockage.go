package stall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
)

const mostBlockers = 30

func (e *examination) blockage() *finding.Blockage {
	b := &finding.Blockage{}
	for _, branch := range e.tree[:min(len(e.tree), mostBlockers)] {
		blocker := finding.Blocker{
			Object: branch.life.Key, Depth: branch.depth, Alike: branch.alike, Terminating: !branch.idle, Holders: []finding.Holder{},
		}
		if at := slices.IndexFunc(e.roots, func(root link) bool { return root.Life == branch.life }); at >= 0 {
			branch.link = e.roots[at]
		}
		if branch.timeline != nil {
			for _, who := range e.holdersOf(branch.link) {
				holder := finding.Holder{Finalizer: who.Name, Name: who.name, State: who.state}
				if who.workload != nil {
					holder.Workload, e.Grounds = &who.workload.Key, append(e.Grounds, who.workload.Key)
				}
				blocker.Holders = append(blocker.Holders, holder)
			}
		}
		b.Blockers = append(b.Blockers, blocker)
	}
	if b.Acts, _ = e.acts(); e.top.OnlyRequested() {
		if b.MustAct = []string{}; e.top.Gone != nil {
			b.Ending = finding.Unknown
		}
		return b
	}
	b.MustAct = e.mustAct()
	if e.top.Gone != nil {
		b.Ending, b.Outlook = e.ending()
		return b
	}
	b.ForcedAt, b.Outlook = e.deadline()
	b.Outlook = cmp.Or(b.Outlook, e.verdict.outlook, e.plainOutlook())
	return b
}

func (e *examination) mustAct() []string {
	texts := []string{}
	for _, root := range e.roots {
		holders := e.holdersOf(root)
		// Events do not name the finalizer of what was forced out, but its kind usually has only one.
		for _, life := range root.lingering(root.step) {
			if usual := e.Catalogue.UsualFinalizer(life.GroupKind()); life.Reported && life.Requested != nil && usual.Known() {
				holders = []*holder{
					e.identify(link{timeline: e.judge.timeline(life), step: root.step},
						hold{Hold: Hold{Name: usual.Name.Text}, entry: usual}),
				}
				break
			}
		}
		for _, who := range holders {
			// Where something else is at fault, Kubernetes' own controllers are not who must act.
			excused := root.phase == Termination || root.phase == Grace || who.entry.Holder.ControlPlane && e.verdict.sentence != ""
			if text := who.introduce(); !excused && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

func (who *holder) introduce() string {
	name := who.called()
	switch {
	case who.name == "" && who.AddedBy != "":
		return fmt.Sprintf("%s; it was added by %s, a name that tells nothing", name, who.AddedBy)
	case who.Name == lifecycle.Unnamed:
		return "nothing recorded names it"
	case who.name == "":
		return name + "; nothing recorded names it"
	case who.state == finding.Unknown && !who.entry.Known():
		return fmt.Sprintf("%s, which added %s: %s", name, who.Name, who.standing)
	case who.state == finding.Unknown && who.complained:
		return name + ", inferred from the finalizers' names: " + who.standing
	case who.state == finding.Unknown:
		return name + ": " + who.standing
	}
	return fmt.Sprintf("%s, %s: %s", name, strings.ToUpper(who.state), who.standing)
}

func (e *examination) plainOutlook() string {
	root := e.roots[0]
	holders := root.holders()
	switch {
	case root.phase == Grace:
		return "It is within its grace period."
	case len(holders) > 0 && !slices.ContainsFunc(holders, func(h hold) bool { return !h.entry.Known() }):
		return "No time-out forces it."
	}
	return "No time-out is known that would force it."
}

// ending tells how a finished deletion ended, from what its root's holders could have done at the time.
func (e *examination) ending() (ending, text string) {
	if e.forced != nil {
		return finding.Forced, "Forced, so the clean-up did not finish."
	}
	for _, l := range e.chain {
		for _, h := range l.holds {
			if h.remover != nil && byHand(h.remover) && !h.timed {
				return finding.ByHand, fmt.Sprintf("By hand: %s removed %s from %s.", h.remover.Who(), h.Name, l)
			}
		}
		for _, w := range l.waits {
			outlived := w.dependent.KnownUntil.Sub(l.whole.Until) > lifecycle.Slack+e.Skew(l.Cluster, w.dependent.Cluster, l.whole)
			// An owner may let go of what it orphans, but not of its content or of what is being deleted for it.
			if l.Gone != nil && outlived && (w.basis == byKubernetes && w.phase != Dependents ||
				w.basis == byCatalogue && w.dependent == l.blockerLife()) {
				return finding.ByHand, fmt.Sprintf("By hand, it seems: %s went while %s, which it waited for, was still there.",
					l, l.name(w.dependent))
			}
		}
	}
	root, ending, how := e.roots[0], finding.Clean, "whoever had to let go was there to do it"
	for _, who := range e.holdersOf(root) {
		switch absent := who.state == finding.Gone || who.state == finding.Unreachable; {
		case who.remover != nil && who.writesAs(who.remover.Program(), e.Catalogue):
			how = who.called() + " removed its finalizer itself"
		case absent && !who.absent.Until.Before(root.Until) && who.remover != nil:
			return finding.ByHand, fmt.Sprintf("By hand, it seems: %s removed %s while %s was %s.",
				who.remover.Who(), who.Name, who.called(), who.state)
		case absent && !who.absent.Until.Before(root.Until) && who.Released:
			return finding.ByHand, fmt.Sprintf("By hand, it seems: %s was removed while %s was %s.", who.Name, who.called(), who.state)
		case who.state == finding.Silent && who.silence.End != nil && who.silence.End.Sub(root.Until) < e.SilentAfter:
			how = "it went as " + who.called() + " began to write again"
		case who.state == finding.Silent, who.state == finding.Unknown && !who.entry.Holder.ControlPlane:
			ending = finding.Unknown
		}
	}
	if ending == finding.Unknown || e.top.Gone.Latest.After(e.top.whole.Until) || root.phase == Termination {
		return finding.Unknown, ""
	}
	return ending, "Cleanly, it seems: " + how + "."
}

func (l link) blockerLife() *lifecycle.Life {
	if l.blocker == nil {
		return nil
	}
	return l.blocker.Life
}
