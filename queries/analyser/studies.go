package analyser

import (
	"github.com/fleetline/fleetline/queries/detect/drift"
	"github.com/fleetline/fleetline/queries/detect/hotloop"
	"github.com/fleetline/fleetline/queries/detect/prune"
	"github.com/fleetline/fleetline/queries/detect/silence"
	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/hublink"
	"github.com/fleetline/fleetline/queries/finding"
)

// studies run in this order. Names come last, since a stall may rest on a silence.
func (a *Analyser) studies() []evidence.Study {
	return []evidence.Study{
		hotloop.Study{},
		hotloop.Generations{},
		silence.Study{},
		hublink.Study{Analyses: []func(*hublink.Source) []finding.Finding{drift.Explain, prune.Explain}, Memory: a.mirrors},
		prune.Generators{},

		names{a.Compare},
	}
}
