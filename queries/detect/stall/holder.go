package stall

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/conclusion"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

var workloadKinds = []string{"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"}

type heldBy struct {
	life      *lifecycle.Life
	finalizer string
}

// holder is who must remove one finalizer of one object, as they were during its decisive step.
type holder struct {
	hold
	name, cluster, state string
	// standing words the state.
	standing string
	workload *lifecycle.Life
	// guessed marks a workload that was matched only by the field manager's name.
	guessed bool
	// absent is when it was gone, and silence what shows it silent.
	absent  coverage.Interval
	silence *finding.Finding
}

func (e *examination) holdersOf(l link) []*holder {
	var holders []*holder
	holds := e.complainedOf(l)
	if len(holds) == 0 {
		holds = l.holders()
	}
	for _, h := range holds {
		key := heldBy{l.Life, h.Name}
		if e.holders[key] == nil {
			e.holders[key] = e.identify(l, h)
		}
		holders = append(holders, e.holders[key])
	}
	return holders
}

func (e *examination) identify(l link, h hold) *holder {
	who := &holder{hold: h, name: h.entry.Holder.Name, cluster: l.Cluster, state: finding.Unknown}
	if !h.entry.Known() && !e.Catalogue.Anonymous(h.AddedBy) {
		who.name = h.AddedBy
	}
	if h.entry.Holder.ControlPlane {
		who.standing = "part of the control plane"
		return who
	}
	if managed, _ := e.Fill(h.entry.Holder.Cluster, l.Life, l.Since); managed != "" {
		var recorded bool
		who.name += " on " + managed
		who.cluster, recorded = e.Managed(l.Cluster, managed)
		if _, since, cutOff := e.unavailable(l, managed); cutOff {
			who.state, who.standing = finding.Unreachable, "out of the hub's reach since "+wording.Time(since.Since)
			who.absent = since
			return who
		}
		if !recorded {
			who.standing = "there is no data from " + managed
			return who
		}
	}
	e.findWorkload(l, who)
	if who.state != finding.Gone {
		e.findSilence(l, who)
	}
	return who
}

// candidates returns the workloads that may be the holder. One beside the object rules out those elsewhere.
func (e *examination) candidates(l link, who *holder) (lives []*lifecycle.Life, names catalogue.List, onlyIn string) {
	names = who.entry.Holder.Workloads
	if who.guessed = len(names) == 0; who.guessed && !e.Catalogue.Anonymous(who.AddedBy) {
		names = catalogue.List{who.AddedBy, who.AddedBy + "-controller", who.AddedBy + "-controller-manager"}
	}
	for i := 0; len(names) > 0 && i < len(workloadKinds); i++ {
		for _, life := range e.Select(evidence.Selector{Cluster: who.cluster, Kind: workloadKinds[i]}) {
			labels := life.Last().Labels
			if !life.Reported && !life.Born.Earliest.After(l.Until) &&
				slices.ContainsFunc([]string{life.Name, labels["app.kubernetes.io/name"], labels["app"]}, names.Matches) {
				lives = append(lives, life)
			}
		}
	}
	elsewhere := func(life *lifecycle.Life) bool { return life.Namespace != l.Namespace }
	if slices.ContainsFunc(lives, func(life *lifecycle.Life) bool {
		return !elsewhere(life) && life.KnownUntil.After(l.Since.Add(-time.Hour))
	}) {
		if slices.ContainsFunc(lives, elsewhere) {
			onlyIn = l.Namespace
		}
		// A replacement in another namespace still counts.
		lives = slices.DeleteFunc(lives, func(life *lifecycle.Life) bool {
			return elsewhere(life) && life.Born.Latest.Before(e.top.whole.Since)
		})
	}
	return lives, names, onlyIn
}

// isDown reports whether a workload says that none of its Pods is ready.
func isDown(workload *evidence.Object) bool {
	return workload.Text("spec.replicas") == "0" ||
		workload.Get("status.observedGeneration").Exists() &&
			workload.Get("status.readyReplicas").Int()+workload.Get("status.numberReady").Int() == 0
}

func (e *examination) findWorkload(l link, who *holder) {
	lives, names, onlyIn := e.candidates(l, who)
	if len(lives) == 0 {
		who.standing = "its workload is not known"
		if len(names) > 0 && e.Coverage(who.cluster).Listed(workloadKinds[0], l.Until) {
			who.standing = "no workload there is named " + names[0] + ", so it may be gone"
		}
		return
	}
	// The search reaches back, to tell when it went.
	within, first := l.lately(), l.Until
	var up []coverage.Interval
	for _, life := range lives {
		first = record.Earlier(first, life.Born.Earliest)
		up = append(up, life.Existence().Clip(within).Less(e.Whenever(life, within, isDown, "spec.replicas",
			"status.readyReplicas", "status.numberReady", "status.observedGeneration")...)...)
	}
	within.Since = record.Later(within.Since, first)
	absent, explains := e.decisive(l, within.Less(up...))
	at := l.Until
	if explains {
		at = absent.Clip(l.Interval).Until.Add(-time.Microsecond)
	}
	who.workload = lastGone(lives, at)
	if i := slices.IndexFunc(lives, func(life *lifecycle.Life) bool { return life.ExistedAt(at) }); i >= 0 {
		who.workload = lives[i]
	}
	var active *sign
	if explains && who.workload != nil {
		surely := coverage.Interval{Since: absent.Since.Add(podLag), Until: absent.Until}
		if absent.Until.Before(l.Until) {
			surely.Until = absent.Until.Add(-podLag)
		}
		if coverage.Total(up) < time.Second {
			surely.Since = absent.Since
		}
		active = e.signOfLife(who, onlyIn, surely)
	}
	switch w := who.workload; {
	case w == nil:
		who.standing = "its workload is not known"
	case active != nil:
		who.workload, who.standing = nil, fmt.Sprintf("it was at work at %s, so it %s not run as %s, which had no ready Pod",
			wording.Time(active.at), l.tense("does", "did"), e.top.name(w))
		e.Grounds = append(e.Grounds, w.Key)
	case explains && !w.ExistedAt(at):
		who.state, who.absent, who.standing = finding.Gone, absent, fmt.Sprintf("%s went %s", e.top.name(w), e.when(w.Cluster, *w.Gone))
	case w.Gone == nil && l.Until.Sub(w.KnownUntil) > trail:
		who.standing = fmt.Sprintf("%s was last recorded at %s", w, wording.Time(w.KnownUntil))
	case explains:
		who.state, who.absent, who.standing = finding.Gone, absent, e.whyDown(l, w, at)
	case slices.ContainsFunc(up, func(i coverage.Interval) bool { return !i.Until.Before(l.Until) }):
		// A dump shows a workload only as it is at the end, which makes no stretch of time in which it was down.
		if isDown(e.Object(w, at)) && !slices.ContainsFunc(lives, func(life *lifecycle.Life) bool {
			return life.ExistedAt(at) && !isDown(e.Object(life, at))
		}) {
			who.standing = e.whyDown(l, w, at) + ", and the records do not show since when"
			return
		}
		who.state, who.standing = finding.Alive, fmt.Sprintf("%s %s running", e.top.name(w), l.tense("is", "was"))
	default:
		who.standing = fmt.Sprintf("%s %s just stopped", w, l.tense("has", "had"))
	}
}

func (e *examination) whyDown(l link, workload *lifecycle.Life, at time.Time) string {
	if e.Object(workload, at).Text("spec.replicas") == "0" {
		return fmt.Sprintf("%s %s scaled to 0", e.top.name(workload), l.tense("is", "was"))
	}
	return fmt.Sprintf("%s %s no ready Pod", e.top.name(workload), l.tense("has", "had"))
}

func (e *examination) findSilence(l link, who *holder) {
	e.Note(evidence.Target{Cluster: who.cluster, Kind: l.GroupKind()})
	if _, read := e.judge.silences[who.cluster]; !read {
		e.Try(func() error {
			page, err := finding.List(e.Ctx, e.DB, conclusion.Filter{Cluster: who.cluster, Limit: conclusion.MaxLimit}, finding.Silence)
			e.judge.silences[who.cluster] = page.Items
			return err
		})
	}
	for _, silence := range e.judge.silences[who.cluster] {
		if len(silence.Actors) == 0 || !who.writesAs(silence.Actors[0], e.Catalogue) {
			continue
		}
		if _, explains := e.decisive(l, []coverage.Interval{{Since: silence.Start, Until: *cmp.Or(silence.End, &l.Until)}}); explains {
			standing := fmt.Sprintf("%s written nothing since %s", l.tense("it has", "it had"), wording.Time(silence.Start))
			if who.state == finding.Alive {
				standing = who.standing + ", but " + standing
			}
			who.state, who.silence, who.standing = finding.Silent, &silence, standing
			e.judge.background = append(append(e.judge.background, silence.Key()), silence.Related...)
			return
		}
	}
}

func (who *holder) writesAs(manager string, known *catalogue.Catalogue) bool {
	if listed := who.entry.Holder; len(listed.Workloads)+len(listed.Managers) > 0 {
		return listed.Workloads.Matches(manager) || listed.Managers.Matches(manager)
	}
	return manager == who.AddedBy && !known.Anonymous(manager)
}

// actor is the holder's best name as a program. Who added a finalizer is not always who removes it.
func (who *holder) actor(known *catalogue.Catalogue) string {
	switch {
	case who.entry.Holder.ControlPlane:
		return ""
	case who.silence != nil:
		return who.silence.Actors[0]
	case who.workload != nil && !who.guessed && !who.writesAs(who.AddedBy, known):
		return who.workload.Name
	}
	return who.AddedBy
}

// called names the holder within a sentence.
func (who *holder) called() string { return cmp.Or(who.name, "the controller that owns "+who.Name) }
