package analyser

import (
	"encoding/json"
	"slices"

	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/chain"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding/conclusion"
	"github.com/fleetline/fleetline/schema/record"
)

// Compare names what changed between two whole versions, as a shipper would have.
type Compare func(before, after json.RawMessage) (paths []string, class record.Class, err error)

// snapshotPair is a version from a snapshot, with the one before it from another.
type snapshotPair struct {
	life          *lifecycle.Life
	before, after *lifecycle.Version
}

// refine stores what other records show of the subjects' versions.
func refine(q *evidence.Reader, compare Compare) error {
	set, world := conclusion.Set{}, q.World.World
	add := func(life *lifecycle.Life, c *record.Change, r conclusion.Refinement) {
		r.UID, r.ResourceVersion, r.Deleted = c.UID, c.ResourceVersion, c.Deleted()
		set.Add(conclusion.ScopeOf(life.Key), r.Key(), r)
	}
	var pairs []snapshotPair
	whole := map[chain.ID]*record.Change{}
	for _, name := range world.Subjects() {
		for _, life := range world.Lives(name) {
			if !life.Reported && world.Audited || slices.ContainsFunc(life.Sources, record.FromSnapshot) {
				set.Open(conclusion.ScopeOf(name))
			}
			for i := range life.Superseded {
				add(life, &life.Superseded[i], conclusion.Refinement{Superseded: true})
			}
			for i := range life.Versions {
				switch v := &life.Versions[i]; {
				case v.By != nil && v.Actor == "" && v.ResourceVersion != "":
					add(life, &v.Change, conclusion.Refinement{User: v.By.User})
				case i > 0 && compare != nil && record.FromSnapshot(v.Source) && record.FromSnapshot(life.Versions[i-1].Source):
					s := snapshotPair{life, &life.Versions[i-1], v}
					pairs, whole[chain.IDOf(life.Cluster, &v.Change)], whole[chain.IDOf(life.Cluster, &s.before.Change)] =
						append(pairs, s), &v.Change, &s.before.Change
				}
			}
		}
	}
	bodies, err := chain.Load(q.Ctx, q.DB, whole)
	if err != nil {
		return err
	}
	for _, s := range pairs {
		paths, class, err := compare(bodies.Keyframe(chain.IDOf(s.life.Cluster, &s.before.Change)),
			bodies.Keyframe(chain.IDOf(s.life.Cluster, &s.after.Change)))
		// A version whose content is not stored stays a baseline.
		if err == nil {
			added, removed := record.DiffFinalizers(s.before.Finalizers, s.after.Finalizers)
			add(s.life, &s.after.Change, conclusion.Refinement{
				Previous: s.before.ResourceVersion, Paths: paths, Class: class, FinalizersAdded: added, FinalizersRemoved: removed,
			})
		}
	}
	return conclusion.Replace(q.Ctx, q.DB, conclusion.Refinements, set, conclusion.Keys{})
}
