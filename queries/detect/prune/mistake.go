package prune

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/hublink"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// mistake is what sets a drop apart from a deliberate removal, which shrinks the list and deletes the objects in just the same way.
type mistake struct {
	sentence string
	evidence []finding.Evidence
	related  []record.Key
	// undone is set if the list has the objects again.
	undone bool
}

// mistake returns nil if nothing shows that the dropped objects were meant to stay.
func (d *drop) mistake() *mistake {
	if m := d.regretted(); m != nil || !d.Is(catalogue.Computed) {
		return m
	}
	if m := d.sameSource(); m != nil {
		return m
	}
	if m := d.editedFirst(); m != nil {
		return m
	}
	return d.misreadElsewhere()
}

// misreadElsewhere finds that the hub got the same revision wrong for another object: what it dropped there stayed on its cluster.
func (d *drop) misreadElsewhere() *mistake {
	before, revision := d.revisions()
	if revision == "" || before == revision {
		return nil
	}
	for peer, change := range d.PeerDrops(revision, coverage.Interval{Since: d.at.Add(-slowestAgent), Until: d.at.Add(slowestAgent)}) {
		if !change.Sweeping() {
			continue
		}
		if other := newDrop(peer, change); len(other.kept) > 0 {
			hub := other.After.Life
			return &mistake{
				sentence: fmt.Sprintf("The hub seems to misread revision %.10s: what it dropped from %s for that is still there.",
					revision, hub),
				evidence: []finding.Evidence{other.After.Witness("%s stops listing %s, which stay", hub, wording.List(names(other.kept)))},
				related:  append(other.related(), hub.Key),
			}
		}
	}
	return nil
}

// regretted finds that most of the objects were soon listed again.
func (d *drop) regretted() *mistake {
	for _, later := range d.during(d.at, d.at.Add(regret)) {
		if later.During.Since.After(d.at) && 2*len(hublink.Without(d.Lost, later.Listed)) < len(d.Lost) {
			return &mistake{
				sentence: "The list then had them again, so they were hardly meant to go.", undone: true,
				evidence: []finding.Evidence{later.Witness("%s lists them again", later.Life)},
			}
		}
	}
	return nil
}

// sameSource finds that nothing which the list is read from changed. The hub may write a revision and its list apart.
func (d *drop) sameSource() *mistake {
	_, revision := d.revisions()
	around := d.during(d.at.Add(-slowestAgent), d.at.Add(d.DriftAfter))
	if revision == "" || len(around) == 0 || !d.knownBefore(around[0]) || !d.readAlike(around, d.After) {
		return nil
	}
	return &mistake{sentence: fmt.Sprintf("Its revision stayed %.10s, so no commit asked for that.", revision)}
}

// editedFirst finds an object that the agent updated for the new revision before it deleted it, so the revision still had that.
func (d *drop) editedFirst() *mistake {
	before, revision := d.revisions()
	// An agent that is behind could be applying an earlier revision.
	earlier := d.during(d.at.Add(-slowestAgent), d.at.Add(-time.Microsecond))
	if before == "" || revision == "" || before == revision || !d.readAlike(earlier, d.Before) {
		return nil
	}
	edits := d.edits()
	for _, f := range d.went {
		record.SortVersions(edits[f.life.Key])
		for _, edit := range edits[f.life.Key] {
			skew := d.skew(f.site)
			if edit.Time.Before(d.at.Add(-skew)) || !d.readAlike(d.during(d.at, edit.Time.Add(skew)), d.After) {
				continue
			}
			agent := d.deployerBehind(d.Object(f.life, edit.Time))
			if agent == "" {
				continue
			}
			return &mistake{
				sentence: fmt.Sprintf("%s was first updated for revision %.10s, so that revision seems to have it still.",
					f.life, revision),
				evidence: []finding.Evidence{hublink.Witness(f.life, lifecycle.When{Latest: edit.Time, Version: edit.ResourceVersion},
					"%s is updated by %s, which deployed it: %s", f.life, agent, wording.List(edit.Paths))},
			}
		}
	}
	return nil
}

func (d *drop) edits() map[record.Key][]record.Change {
	var names []record.Key
	var skew time.Duration
	for _, f := range d.went {
		names, skew = append(names, f.life.WithoutUID()), max(skew, d.skew(f.site))
		d.Note(evidence.Target{Cluster: f.life.Cluster, Kind: f.life.GroupKind(), Namespace: f.life.Namespace})
	}
	edits, params := map[record.Key][]record.Change{}, store.ByName(names)
	params["since"], params["until"] = d.at.Add(-skew).UnixMicro(), d.at.Add(slowestAgent).UnixMicro()
	d.Changes(sqlFile("edits.sql"), params, func(key record.Key, edit record.Change) { edits[key] = append(edits[key], edit) })
	return edits
}

// during returns the statements of the same object that had a list at some time in a range.
func (d *drop) during(since, until time.Time) []*hublink.Statement {
	return slices.DeleteFunc(slices.Clone(d.Standing(coverage.Interval{Since: since, Until: until})), func(s *hublink.Statement) bool {
		return s.Life != d.After.Life || s.Known() && !s.HasList
	})
}

// readAlike reports whether some statements were made from the same revision and inputs as another.
func (d *drop) readAlike(statements []*hublink.Statement, other *hublink.Statement) bool {
	paths := append([]string{d.Mirror.Revision}, d.Mirror.Inputs...)
	return !slices.ContainsFunc(statements, func(s *hublink.Statement) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return s.Get(path).Raw != other.Get(path).Raw })
	})
}

// knownBefore reports whether the records reach back far enough to show a change that the drop could follow from.
func (d *drop) knownBefore(first *hublink.Statement) bool {
	return first.Op != record.OpBaseline || d.at.Sub(first.During.Since) >= d.DriftAfter
}
