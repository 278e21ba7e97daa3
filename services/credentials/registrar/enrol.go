package registrar

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/fleetline/fleetline/services/credentials/authority"
)

// enrol brings the ledger, and then the hub's Secrets, into line with the clusters that there are.
func (r *Registrar) enrol(ctx context.Context, a *authority.Authority) (err error) {
	if r.hub == nil {
		return nil
	}
	members, unknown := r.hub.members()
	// The first look changes only a copy, and spares the storage a write in most passes.
	if len(r.decide(a, members, unknown == nil)) > 0 {
		var done map[string]string
		a, err = authority.Edit(ctx, r.Storage, func(a *authority.Authority) error {
			done = r.decide(a, members, unknown == nil)
			return nil
		})
		if err != nil {
			return err
		}
		for _, cluster := range slices.Sorted(maps.Keys(done)) {
			r.Log.Info().Str("cluster", cluster).Msg(done[cluster])
		}
	}
	return errors.Join(unknown, r.hub.deliver(ctx, a, members))
}

// decide returns what it did, by cluster. Unless members is complete, nobody is taken to have left.
func (r *Registrar) decide(a *authority.Authority, members map[string]bool, complete bool) map[string]string {
	done, entries := map[string]string{}, a.Clusters()
	for cluster := range members {
		entry := entries[cluster]
		if !entry.Enrolled || !entry.LeftAt.IsZero() {
			a.Enrol(cluster, true)
			done[cluster] = "enrolled"
		}
		// Only `fleetline credential issue` lets a revoked cluster back in.
		if entry.State() != authority.Revoked && time.Until(entry.Expires) < r.Term/2 {
			if _, err := a.Issue(cluster, r.Term); err == nil {
				done[cluster] = "issued a credential"
			}
		}
	}
	for cluster, entry := range entries {
		switch _, member := members[cluster]; {
		case member || !entry.Enrolled || !complete:
		case entry.LeftAt.IsZero():
			a.Enrol(cluster, false)
			done[cluster] = "its add-on has gone; its credential ends after " + r.Grace.String()
		case time.Since(entry.LeftAt) > r.Grace && a.Retire(cluster):
			done[cluster] = "revoked and forgotten, since it has left"
		}
	}
	return done
}
