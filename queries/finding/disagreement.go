package finding

import "github.com/fleetline/fleetline/schema/record"

// The bounds of a Disagreement's lists.
const (
	MaxPairs  = 20
	MaxFields = 20
)

// Disagreement sets the two sides of a drift next to each other.
type Disagreement struct {
	// Count includes the pairs that are not listed.
	Count int    `json:"count"`
	Pairs []Pair `json:"pairs"`
}

// Pair is one object on the hub, and one that is not as that says.
type Pair struct {
	Hub     Witness `json:"hub"`
	Managed Witness `json:"managed"`
	// FieldCount includes the fields that are not listed.
	FieldCount int     `json:"fieldCount"`
	Fields     []Field `json:"fields"`
}

// Witness is an object, with the version that was compared where there is one.
type Witness struct {
	Object          record.Key `json:"object"`
	ResourceVersion string     `json:"resourceVersion,omitempty"`
}

// Field is what each side has for one thing. A value may be cut short.
type Field struct {
	Name    string `json:"name"`
	Hub     string `json:"hub"`
	Managed string `json:"managed"`
}
