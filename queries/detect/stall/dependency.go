package stall

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

const rbacGroup = "rbac.authorization.k8s.io"

// needRemoved looks for something that the catalogue says a holder needs.
func (e *examination) needRemoved(l link) *reason {
	for _, who := range e.holdersOf(l) {
		for _, relation := range who.entry.Needs {
			if need := e.missing(l, e.Related(l.Life, l.whole.Since, relation)); need != nil {
				return e.removed(l, who, need)
			}
		}
	}
	return nil
}

// rightsRemoved looks for a running holder's ServiceAccount, and for its bindings.
func (e *examination) rightsRemoved(l link) *reason {
	for _, who := range e.holdersOf(l) {
		if who.workload == nil || who.cluster != l.Cluster || who.state == finding.Gone || len(e.complainedOf(l)) > 0 {
			continue
		}
		name := cmp.Or(e.Object(who.workload, l.Until).Text("spec.template.spec.serviceAccountName"), "default")
		account := record.Key{Cluster: l.Cluster, Ref: record.Ref{Kind: "ServiceAccount", Namespace: who.workload.Namespace, Name: name}}
		if lost := e.missing(l, e.Lives(account)); lost != nil {
			return e.removed(l, who, lost)
		}
		for _, binding := range e.bindings(l, account.Ref, evidence.Selector{Leaving: true, LeftWithin: l.lately()}) {
			lost := e.missing(l, e.Lives(binding.Life.Key))
			if lost == nil || lost.Gone.Latest.Before(l.whole.Since.Add(-time.Hour)) {
				continue
			}
			all := e.bindings(l, account.Ref, evidence.Selector{})
			watched, _ := e.Coverage(l.Cluster).Watch("ClusterRoleBinding." + rbacGroup)
			if other := slices.IndexFunc(all, func(b *evidence.Object) bool { return e.stillAllows(l, b) }); other >= 0 || !watched {
				if other >= 0 {
					e.Grounds = append(e.Grounds, all[other].Life.Key)
				}
				return &reason{evidence: []finding.Evidence{went(lost)}, unknowns: []string{
					fmt.Sprintf("Whether %s needs %s, which went %s. Another binding may do as well.",
						who.called(), lost, e.when(lost.Cluster, *lost.Gone)),
				}}
			}
			return e.removed(l, who, lost)
		}
	}
	return nil
}

// bindings returns those that give an account rights where an object is.
func (e *examination) bindings(l link, account record.Ref, selector evidence.Selector) []*evidence.Object {
	selector.Cluster, selector.Kind = l.Cluster, "ClusterRoleBinding."+rbacGroup
	lives := e.Select(selector)
	if selector.Kind, selector.Namespace = "RoleBinding."+rbacGroup, l.Namespace; l.Namespace != "" {
		lives = slices.Concat(lives, e.Select(selector))
	}
	return slices.DeleteFunc(e.Objects(lives, record.MaxTime), func(binding *evidence.Object) bool {
		return !slices.ContainsFunc(binding.Get("subjects").Array(), func(subject gjson.Result) bool {
			return subject.Get("kind").Str == account.Kind && subject.Get("name").Str == account.Name &&
				cmp.Or(subject.Get("namespace").Str, binding.Namespace) == account.Namespace
		})
	})
}

// stillAllows reports whether a binding may let its subjects remove an object's finalizer.
func (e *examination) stillAllows(l link, binding *evidence.Object) bool {
	if e.missing(l, e.Lives(binding.Life.Key)) != nil {
		return false
	}
	role := record.Key{
		Cluster: l.Cluster, Ref: record.Ref{Group: rbacGroup, Kind: binding.Text("roleRef.kind"), Name: binding.Text("roleRef.name")},
	}
	if role.Kind == "Role" {
		role.Namespace = binding.Namespace
	}
	lives := e.Lives(role)
	if len(lives) == 0 {
		return true
	}
	return e.missing(l, lives) == nil &&
		slices.ContainsFunc(e.Object(lives[len(lives)-1], l.Until).Get("rules").Array(), func(rule gjson.Result) bool {
			return e.covers(rule, l.Ref) && (lists(rule, "verbs", "update") || lists(rule, "verbs", "patch"))
		})
}

// covers reads an RBAC or an admission rule.
func (e *examination) covers(rule gjson.Result, object record.Ref) bool {
	return lists(rule, "apiGroups", object.Group) && (lists(rule, "resources", e.PluralOf(object)) || lists(rule, "resources", "*/*"))
}

func lists(rule gjson.Result, field, value string) bool {
	return slices.ContainsFunc(rule.Get(field).Array(), func(item gjson.Result) bool { return item.Str == value || item.Str == "*" })
}

func (e *examination) removed(l link, who *holder, need *lifecycle.Life) *reason {
	r := &reason{outlook: staysStuck}
	if who.state == finding.Silent {
		r = who.silent(l)
	}
	r.cause, r.inferred, r.culprit, r.blamed = DependencyRemoved, true, need.UID, []string{who.Name}
	r.sentence = fmt.Sprintf("%s, which %s %s for the clean-up, went %s.",
		e.top.name(need), who.called(), l.tense("needs", "needed"), e.when(need.Cluster, *need.Gone))
	r.evidence = append(r.evidence, went(need))
	if who.workload != nil {
		e.Grounds = append(e.Grounds, who.workload.Key)
	}
	if l.current() {
		restore := fmt.Sprintf("Restore %s until the clean-up is done. Its last version, less any secret values: %s",
			need, wording.Fleetline("history", need.Key))
		r.steps = slices.Insert(r.steps, 0, restore)
	}
	r.afterwards = []string{fmt.Sprintf("Next time, remove the %s only once every %s that needs it has gone.", need.Kind, l.Kind)}
	return r
}
