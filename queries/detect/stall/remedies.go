package stall

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// remedies are the steps that free the objects which hold a deletion, by how safe they are.
type remedies struct {
	// checks say where to look for a cause that was not found, and repairs mend one that was.
	checks, repairs []string
	// removals take off the finalizers that hold an object now, and lastRemovals those that are then left.
	removals, lastRemovals []string
}

// remedy adds the steps for one blocker, given what its checks found.
func (e *examination) remedy(l link, reasons []*reason) {
	cause := causeIn(reasons)
	if cause != nil {
		l.blamed = cause.blamed
	}
	// A webhook refuses a person's patch too.
	if cause == nil || cause.cause != WebhookFailing {
		e.remedies.addRemovals(l)
	}
	l.blamed = nil
	// Each finalizer may be held up for a reason of its own.
	for first := true; ; first = false {
		advised := false
		for _, r := range reasons {
			e.remedies.repairs, advised = append(e.remedies.repairs, r.steps...), advised || len(r.steps) > 0
		}
		if cause = causeIn(reasons); cause == nil {
			if first && !advised && e.isRoot(l) && len(l.foreign()) > 0 && l.Life != e.roots[0].Life {
				e.remedies.checks = append(e.remedies.checks, e.investigate(l)...)
			}
			return
		}
		holders := namesOf(l.holders())
		if len(cause.blamed) == 0 || len(holders) < 2 || !slices.Contains(holders, cause.blamed[0]) {
			return
		}
		l.finalizers = slices.DeleteFunc(holders, func(name string) bool { return name == cause.blamed[0] })
		reasons = e.check(l)
	}
}

func (r *remedies) addRemovals(l link) {
	holding := slices.DeleteFunc(l.foreign(), func(h hold) bool { return h.Released || !slices.Contains(l.Last().Finalizers, h.Name) })
	if len(holding) == 0 || l.Reported || strings.HasPrefix(l.UID, record.DerivedUID) {
		return
	}
	step, left := removal(l, "Only if it cannot finish, skip its clean-up", l.Last().Finalizers, holding)
	r.removals = append(r.removals, step)
	others := slices.DeleteFunc(slices.Clone(l.holds), func(h hold) bool {
		return h.Released || h.entry.Holder.ControlPlane || !slices.Contains(left, h.Name)
	})
	if len(others) > 0 {
		step, _ = removal(l, "Only if it then still stays, skip the rest of its clean-up", left, others)
		r.lastRemovals = append(r.lastRemovals, step)
	}
}

// removal gives a patch that fails, rather than touch another object or finalizer, if either has changed.
// It also returns the finalizers that the patch leaves.
func removal(l link, advice string, finalizers []string, holds []hold) (step string, left []string) {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value string `json:"value,omitempty"`
	}
	operations, left := []operation{{"test", "/metadata/uid", l.UID}}, slices.Clone(finalizers)
	// From the end, so that no removal moves the next.
	for i, name := range slices.Backward(finalizers) {
		if slices.Contains(namesOf(holds), name) {
			path := fmt.Sprint("/metadata/finalizers/", i)
			operations, left = append(operations, operation{"test", path, name}, operation{"remove", path, ""}), slices.Delete(left, i, i+1)
		}
	}
	// Strings always marshal.
	patch, _ := json.Marshal(operations)
	return fmt.Sprintf("%s, which %s. On %s: %s", advice, leaks(holds), l.Cluster,
		wording.Kubectl("patch", l.Key, "--type=json", "-p", string(patch))), left
}

func leaks(holds []hold) string {
	var known, clauses []string
	for _, h := range holds {
		if h.entry.Leaks != "" && !slices.Contains(known, h.entry.Leaks) {
			known = append(known, h.entry.Leaks)
		}
	}
	if len(known) > 0 {
		clauses = append(clauses, "leaves behind "+strings.Join(known, "; "))
	}
	if slices.ContainsFunc(holds, func(h hold) bool { return h.entry.Leaks == "" }) {
		clauses = append(clauses, "may leak what it manages")
	}
	return strings.Join(clauses, ", and ")
}
