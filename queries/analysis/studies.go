package analysis

import (
	"github.com/fleetline/fleetline/queries/drift"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/hotloop"
	"github.com/fleetline/fleetline/queries/inquiry"
	"github.com/fleetline/fleetline/queries/mirror"
	"github.com/fleetline/fleetline/queries/prune"
	"github.com/fleetline/fleetline/queries/silence"
)

// studies run in this order. Names come last, since a stall may rest on a silence.
func (a *Analyser) studies() []inquiry.Study {
	return []inquiry.Study{
		hotloop.Study{},
		hotloop.Generations{},
		silence.Study{},
		mirror.Study{Analyses: []func(*mirror.Source) []finding.Finding{drift.Explain, prune.Explain}, Memory: a.mirrors},
		prune.Generators{},

		names{a.Compare},
	}
}
