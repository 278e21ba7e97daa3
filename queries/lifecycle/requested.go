package lifecycle

import (
	"context"
	"slices"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/mention"
	"github.com/fleetline/fleetline/queries/request"
	"github.com/fleetline/fleetline/schema/record"
)

// The meanings that only a request can have.
const (
	stillThere catalogue.Meaning = "still-there"
	removed    catalogue.Meaning = "removed"
)

// readRequests returns, in order, the requests that can bear on the deletions under each name.
func (l Loader) readRequests(ctx context.Context, sightings map[record.Key]map[string][]record.Change) (map[record.Key][]record.Request, error) {
	if !l.Audited {
		return nil, nil
	}
	var names []record.Key
	var addresses, held []request.Address
	for name, byUID := range sightings {
		if meant := l.respelt(name); meant != name && len(byUID) == 0 {
			l.aliases[name] = meant
		} else if name.Name != "" {
			names, addresses = append(names, name), append(addresses, l.AddressOf(name))
		}
	}
	set := request.Set{}
	if err := set.AddTurns(ctx, l.db, addresses); err != nil {
		return nil, err
	}
	for i, name := range names {
		mayBeHeld := slices.ContainsFunc(set[addresses[i]], func(r record.Request) bool {
			return r.Effect == record.EffectUnknown || r.Effect == record.EffectMarked
		})
		for _, changes := range sightings[name] {
			mayBeHeld = mayBeHeld || slices.ContainsFunc(changes, func(c record.Change) bool { return c.Deleting() || len(c.FinalizersRemoved) > 0 })
		}
		if mayBeHeld {
			held = append(held, addresses[i])
		}
	}
	err := set.AddWrites(ctx, l.db, held)
	requests := map[record.Key][]record.Request{}
	for i, name := range names {
		requests[name] = slices.Concat(set[addresses[i]], set[addresses[i].Collection()])
		slices.SortFunc(requests[name], request.Compare)
	}
	return requests, err
}

// withRequests adds to what Events say of an unrecorded name what a log without bodies does.
func withRequests(mentions []mention.Mention, requests []record.Request) []mention.Mention {
	// Only the same UID before and after a delete shows that it was held, since the log may lack a new object's creation.
	var uid string
	asked := false
	for i := range requests {
		r := &requests[i]
		var means catalogue.Meaning
		switch {
		case r.Name == "" || !r.Accepted():
		case r.Effect == record.EffectCreated:
			means, uid, asked = catalogue.Created, "", false
		case r.Effect == record.EffectDeleted:
			means, uid, asked = removed, "", false
		case r.Deletes():
			means, asked = catalogue.Deleting, true
		case asked && r.Kind != "Pod" && (r.UID != "" && r.UID == uid || r.Subresource == "finalize"):
			means = stillThere
		case r.UID != "" && !asked:
			uid = r.UID
		}
		// A repeated delete may be of another object.
		if means == catalogue.Deleting && len(mentions) > 0 && mentions[len(mentions)-1].Request != nil && mentions[len(mentions)-1].Request.Deletes() {
			continue
		}
		if means != "" {
			mentions = append(mentions, mention.Mention{Time: r.Time, Means: means, Reporter: r.User, Request: r})
		}
	}
	slices.SortStableFunc(mentions, func(a, b mention.Mention) int { return a.Time.Compare(b.Time) })
	return mentions
}

// Hearsay completes "only ... tell of it" for a life that is reported.
func (l *Life) Hearsay() string {
	if slices.ContainsFunc(l.Mentions, func(m mention.Mention) bool { return m.Request == nil }) {
		return "Events"
	}
	return "audit entries without bodies"
}
