package why

import (
	"fmt"
	"strings"

	"github.com/fleetline/fleetline/queries/detect/stall"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
)

// blockage says what holds a deletion, who must act, and what waiting brings. A healthy one that is over needs none of it.
func (s *printer) blockage(b *finding.Blockage, d *stall.Deletion, verdict string) {
	if b == nil || d.End != nil && !d.Stalled && !d.Forced {
		return
	}
	var tree []string
	for i := 0; i < len(b.Blockers) && len(b.Blockers) > 1; i++ {
		tree = append(tree, branch(b.Blockers[i], b.Blockers[0].Object.Cluster))
	}
	s.list("Blockers", tree, mostBlockers)
	mustAct, outlook := "Must act", "Outlook"
	if d.End != nil {
		mustAct, outlook = "Holder", "Ended"
	}
	var holders []string
	for _, text := range b.MustAct {
		// The verdict may have said how they are.
		if who, standing, _ := strings.Cut(text, ": "); standing != "" && strings.Contains(verdict, standing) {
			text = who
		}
		holders = append(holders, text)
	}
	s.list(mustAct, holders, mostHolders)
	if b.Outlook != "" {
		s.list(outlook, []string{b.Outlook}, 1)
	}
}

func branch(b finding.Blocker, cluster string) string {
	text := strings.Repeat("<", b.Depth)
	if b.Depth > 0 {
		text += "- "
	}
	if text += b.Object.String(); b.Object.Cluster != cluster {
		text += " on " + b.Object.Cluster
	}
	if b.Alike > 0 {
		text += fmt.Sprintf(" and %d more", b.Alike)
	}
	var finalizers []string
	for _, holder := range b.Holders {
		finalizers = append(finalizers, holder.Finalizer)
	}
	switch {
	case !b.Terminating:
		return text + ", not asked to go"
	case len(finalizers) > 0:
		return text + ": " + wording.List(finalizers)
	}
	return text
}
