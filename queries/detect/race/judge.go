package race

import (
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/schema/record"
)

// A loop is loopLength comebacks, each within quickReturn of the deletion and within loopPause of the one before.
const (
	loopLength  = 3
	quickReturn = 10 * time.Second
	loopPause   = time.Minute
)

// Verdict is all that follows from the births under one name.
type Verdict struct {
	Recreations []Recreation
	Races       []finding.Finding
	// Unsettled is the start of the latest race that the mere passing of time can still change.
	Unsettled time.Time
	// Interests holds the kinds of owners, since a living one that is recorded late ends a race.
	Interests evidence.Interests
}

// episode is a run of births that is one race. A loop has no owner.
type episode struct {
	births []birth
	tie
}

// Explain takes one of the world's subjects.
func Explain(world *lifecycle.World, name record.Key) Verdict {
	var births []birth
	var previous *lifecycle.Life
	for _, life := range world.Lives(name) {
		births, previous = append(births, birth{life, previous}), life
	}

	verdict := Verdict{Interests: evidence.Interests{}}
	raceOf := map[*lifecycle.Life]string{}
	for _, e := range episodes(world, births) {
		race := e.finding()
		verdict.Races = append(verdict.Races, race)
		if race.End == nil {
			verdict.Unsettled = race.Start
		}
		for _, b := range e.births {
			raceOf[b.Life] = race.ID
			for _, owner := range b.Versions[0].Owners {
				verdict.Interests[evidence.Target{Cluster: b.Cluster, Kind: record.GroupKind(owner.Group, owner.Kind)}] = b.Born.Latest
			}
		}
	}
	for _, b := range births {
		if b.previous != nil {
			r := b.recreation()
			r.FindingID = raceOf[b.Life]
			verdict.Recreations = append(verdict.Recreations, r)
		}
	}
	return verdict
}

func episodes(world *lifecycle.World, births []birth) []episode {
	var all []episode
	for _, b := range births {
		tie, racing := leavingOwner(world, b)
		if !racing && !comesStraightBack(world, b) {
			continue
		}
		if len(all) > 0 {
			last := &all[len(all)-1]
			latest := last.births[len(last.births)-1]
			if last.owner == tie.owner && (racing || latest.Life == b.previous && b.Born.Latest.Sub(latest.Born.Latest) <= loopPause) {
				last.births, last.tie = append(last.births, b), tie
				continue
			}
		}
		all = append(all, episode{[]birth{b}, tie})
	}
	return slices.DeleteFunc(all, func(e episode) bool { return e.owner == nil && len(e.births) < loopLength })
}

// comesStraightBack leaves out what returns with a new owner or namespace: then that is what loops.
func comesStraightBack(world *lifecycle.World, b birth) bool {
	if gap, known := b.gap(); !known || gap > quickReturn || world.Catalogue.ReusesName(b.Ref, b.Last().Owners) {
		return false
	}
	return slices.EqualFunc(b.Last().Owners, b.previous.Last().Owners, sameOwner) &&
		!slices.ContainsFunc(world.Namespaces(b.Life), func(namespace *lifecycle.Life) bool {
			return namespace.Requested != nil && namespace.Requested.Latest.After(b.previous.Born.Earliest) &&
				namespace.Requested.Earliest.Before(b.Born.Latest)
		})
}
