package catalogue

import (
	"slices"

	"github.com/fleetline/fleetline/schema/record"
)

// Reuse lists what looks like a race, and is not.
type Reuse struct {
	ReusedNames []Objects `yaml:"reusedNames"`
	CleanupWork []Objects `yaml:"cleanupWork"`
}

// ReusesName reports whether an object is meant to come back under its name.
func (r Reuse) ReusesName(object record.Ref, owners []record.Owner) bool {
	return slices.ContainsFunc(r.ReusedNames, func(o Objects) bool { return o.Covers(object, owners) })
}

// CleansUp reports whether an object is normally created during its owner's deletion.
func (r Reuse) CleansUp(object record.Ref, owners []record.Owner) bool {
	return slices.ContainsFunc(r.CleanupWork, func(o Objects) bool { return o.Covers(object, owners) })
}
