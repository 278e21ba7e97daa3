package lifecycle

import (
	"context"
	"slices"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/evidence/mention"
	"github.com/fleetline/fleetline/queries/evidence/request"
	"github.com/fleetline/fleetline/schema/record"
)

// The meanings that only a request can have.
const (
	stillThere catalogue.Meaning = "still-there"
	removed    catalogue.Meaning = "removed"
)

// readRequests returns, in order, the requests that can bear on the deletions under each name.
func (l Loader) readRequests(ctx context.Context, sightings map[record.Key]map[string][]record.Change,
) (map[record.Key][]record.Request, error) {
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
			mayBeHeld = mayBeHeld || slices.ContainsFunc(changes, func(c record.Change) bool {
				return c.Deleting() || len(c.FinalizersRemoved) > 0
			})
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
	asked := -1
	for i := range requests {
		r := &requests[i]
		m := mention.Mention{Time: r.Time, Reporter: r.User, Request: r}
		switch {
		case r.Name == "" || !r.Accepted():
		case r.Effect == record.EffectCreated:
			m.Means, uid, asked = catalogue.Created, "", -1
		case r.Effect == record.EffectDeleted:
			m.Means, uid, asked = removed, "", -1
		case r.Deletes() && asked < 0:
			m.Means, asked = catalogue.Deleting, len(mentions)
		case r.Deletes() && mentions[asked].Request.MayBeDryRun():
			// The latest gives the shortest deletion.
			mentions[asked].Means, m.Means, asked = catalogue.Noted, catalogue.Deleting, len(mentions)
		case r.Deletes():
		case asked >= 0 && r.Subresource == "finalize":
			m.Means = stillThere
		case asked >= 0 && r.Kind != "Pod" && r.UID != "" && r.UID == uid:
			if m.Means = stillThere; mentions[asked].Request.MayBeDryRun() {
				m.Means, m.Detail = catalogue.Noted, string(stillThere)
			}
		case r.UID != "" && asked < 0:
			uid = r.UID
		}
		if m.Means != "" {
			mentions = append(mentions, m)
		}
	}
	slices.SortStableFunc(mentions, func(a, b mention.Mention) int { return a.Time.Compare(b.Time) })
	return mentions
}

// WrittenAfterDelete returns the last update to an object after a delete that may have been a dry run, or nil.
func (l *Life) WrittenAfterDelete() *record.Request {
	for _, m := range slices.Backward(l.Mentions) {
		if m.Request != nil && m.Detail == string(stillThere) && l.AskedBy != nil && m.Time.After(l.AskedBy.Time) {
			return m.Request
		}
	}
	return nil
}

// IndirectSources completes "only ... tell of it" for a life that is reported.
func (l *Life) IndirectSources() string {
	if slices.ContainsFunc(l.Mentions, func(m mention.Mention) bool { return m.Request == nil }) {
		return "Events"
	}
	return "audit entries without bodies"
}

// OnlyRequested reports whether a request is all that is known of a deletion.
func (l *Life) OnlyRequested() bool { return l.Reported && l.AskedBy != nil }
