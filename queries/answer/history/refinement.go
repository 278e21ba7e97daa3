package history

import (
	"context"
	"slices"

	"github.com/fleetline/fleetline/queries/finding/conclusion"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// refinements holds those of some versions by their key.
type refinements map[string][]conclusion.Refinement

func (s subject) refinements(ctx context.Context, positions ...position) (refinements, error) {
	params := s.params("")
	versions := []string{}
	for _, p := range positions {
		versions = append(versions, p.ResourceVersion)
	}
	params["scope"], params["versions"] = conclusion.ScopeOf(s.key).Name, versions
	found := refinements{}
	var r conclusion.Refinement
	return found, s.db.Scan(ctx, sqlFile("refinements.sql"), params, []any{store.JSON(&r)}, func() {
		found[r.Key()] = append(found[r.Key()], r)
	})
}

func (found refinements) of(c *record.Change) []conclusion.Refinement {
	return found[conclusion.Refinement{UID: c.UID, ResourceVersion: c.ResourceVersion, Deleted: c.Deleted()}.Key()]
}

func (found refinements) supersede(c *record.Change) bool {
	return slices.ContainsFunc(found.of(c), func(r conclusion.Refinement) bool { return r.Superseded })
}

func (found refinements) describe(c record.Change) Version {
	var user string
	for _, r := range found.of(&c) {
		if user = max(user, r.User); r.Class != "" {
			c.Op, c.Previous, c.Class, c.Paths, c.FinalizersAdded, c.FinalizersRemoved =
				record.OpUpdate, r.Previous, r.Class, r.Paths, r.FinalizersAdded, r.FinalizersRemoved
		}
	}
	v := describe(&c)
	if v.User = user; c.Actor == "" && user != "" {
		v.Actor, v.ActorSource = user, record.ActorFromAudit
	}
	return v
}
