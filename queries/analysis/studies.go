package analysis

import (
	"github.com/fleetline/fleetline/queries/hotloop"
	"github.com/fleetline/fleetline/queries/inquiry"
)

// studies run in this order. Names come last, since a stall may rest on a silence.
var studies = []inquiry.Study{
	hotloop.Study{},

	names{},
}
