package stall

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// brood stands for the objects of one kind and namespace that were asked to go in one minute.
type brood struct {
	cluster, kind, namespace string
	minute                   int64
}

func broodOf(l *lifecycle.Life, minutesLater int64) brood {
	return brood{l.Cluster, l.GroupKind(), l.Namespace, l.Terminating().Since.Unix()/60 + minutesLater}
}

// gatherSiblings notes the slow deletions among some, and returns the stored stalls that they may be one with.
func (j *Judge) gatherSiblings(lives []*lifecycle.Life) []record.Key {
	broods := map[brood]bool{}
	for _, l := range lives {
		if j.mayStall(l) {
			j.siblings[broodOf(l, 0)] = append(j.siblings[broodOf(l, 0)], l)
		}
		broods[broodOf(l, -1)], broods[broodOf(l, 0)], broods[broodOf(l, 1)] = true, true, true
	}
	fields := func(b brood) []any { return []any{b.cluster, b.kind, b.namespace, b.minute} }
	return j.Keys(sqlFile("siblings.sql"), store.Params{"broods": store.Batched(slices.Collect(maps.Keys(broods)), fields)})
}

// batchOf returns the stalls that are one incident with t, the first to be deleted first: objects of one
// kind that were asked to go together, are held for the same reason, and are all open or all over.
func (j *Judge) batchOf(t *timeline) []*timeline {
	if j.batches[t] != nil {
		return j.batches[t]
	}
	alike := []*timeline{t}
	for _, step := range []int64{1, -1} {
		for minutes := min(step, 0); len(j.siblings[broodOf(t.Life, minutes)]) > 0; minutes += step {
			for _, life := range j.siblings[broodOf(t.Life, minutes)] {
				if other := j.timeline(life); other != t && j.batches[other] == nil && j.stalled(other) &&
					j.incident(other) == other && j.sameFate(t, other) {
					alike = append(alike, other)
				}
			}
		}
	}
	slices.SortFunc(alike, func(a, b *timeline) int { return cmp.Or(a.whole.Since.Compare(b.whole.Since), a.Compare(b.Key)) })
	for start, end := 0, 1; start < len(alike); end++ {
		if end < len(alike) && alike[end].whole.Since.Sub(alike[end-1].whole.Since) <= lifecycle.Slack {
			continue
		}
		for _, member := range alike[start:end] {
			j.batches[member] = alike[start:end]
		}
		start = end
	}
	return j.batches[t]
}

func (j *Judge) sameFate(a, b *timeline) bool {
	if (a.Gone == nil) != (b.Gone == nil) {
		return false
	}
	first, second := j.examine(a), j.examine(b)
	if first.verdict.cause != second.verdict.cause || first.verdict.culprit != second.verdict.culprit {
		return false
	}
	// Without a culprit, only a common owner shows that they have one reason.
	owner := func(t *timeline) string { return cmp.Or(t.Last().Owners...).UID }
	return first.verdict.culprit != "" ||
		owner(a) != "" && owner(a) == owner(b) && slices.Equal(first.roots[0].finalizers, second.roots[0].finalizers)
}

// leavingOwner returns the owner whose deletion led to this one, if any.
func (j *Judge) leavingOwner(l *lifecycle.Life) *lifecycle.Life {
	for _, reference := range l.Last().Owners {
		if owner := j.World.Owner(l, reference); owner != nil && owner.Requested != nil && !owner.Requested.After(*l.Requested) {
			return owner
		}
	}
	return nil
}
