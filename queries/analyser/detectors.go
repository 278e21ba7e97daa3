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

// detectors run in this order. Names come last, since a stall may rest on a silence.
func (a *Analyser) detectors() []evidence.Detector {
	return []evidence.Detector{
		hotloop.Detector{},
		hotloop.Generations{},
		silence.Detector{},
		hublink.Detector{Analyses: []func(*hublink.Source) []finding.Finding{drift.Explain, prune.Explain}, Memory: a.mirrors},
		prune.Generators{},

		names{a.Compare},
	}
}
