package prune

import (
	"fmt"
	"slices"

	"github.com/fleetline/fleetline/queries/evidence/hublink"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
)

// cascade is a dropped Namespace or CRD, with the resources that it took although they are still listed.
type cascade struct {
	container fate
	taken     []fate
}

func (d *drop) cascades() (all []cascade) {
	for _, container := range d.went {
		c := cascade{container: container}
		for _, content := range d.World.Content(container.life) {
			if content.Requested == nil || container.life.Requested.After(*content.Requested) ||
				!container.site.Among(d.After.Listed, content.WithoutUID()) {
				continue
			}
			// What the hub gave up before it went was named after all.
			if !slices.ContainsFunc(d.Statements, func(s *hublink.Statement) bool {
				return s.During.Since.After(d.at) && s.During.Since.Before(content.Requested.Latest) &&
					!container.site.Among(s.Listed, content.WithoutUID())
			}) && !d.removedBy(content) {
				c.taken = append(c.taken, fate{site: container.site, life: content})
			}
		}
		if len(c.taken) > 0 {
			all = append(all, c)
		}
	}
	return all
}

// removedBy reports whether the hub's object was asked to go before a resource was.
func (d *drop) removedBy(resource *lifecycle.Life) bool {
	asked := d.After.Life.Requested
	return asked != nil && asked.Earliest.Before(resource.Requested.Latest)
}

func (d *drop) describeCascade(cascades []cascade) finding.Finding {
	var containers, taken []fate
	for _, c := range cascades {
		containers, taken = append(containers, c.container), append(taken, c.taken...)
	}
	f := d.begin(CollateralDelete, finding.Observed)
	f.Summary = fmt.Sprintf("%s stopped listing %s. Its deletion on %s took %s that the hub still lists: %s.", d.After.Life,
		wording.List(names(containers)), wording.List(clusters(containers)), wording.Count(len(names(taken)), "object"),
		wording.List(names(taken)))
	f.Evidence = slices.Concat(f.Evidence, d.deletions(containers, 1), d.deletions(taken, shown))
	for _, content := range taken {
		f.Related = append(f.Related, content.life.Key)
	}
	d.endWith(&f, taken)
	f.Unknowns = []string{fmt.Sprintf("Who deleted %s: only the audit log shows that. Whatever else it held went too.", containers[0].life)}
	f.NextSteps = []string{fmt.Sprintf("List %s again, or the others cannot be deployed.", containers[0].life), recovery(taken)}
	return f
}
