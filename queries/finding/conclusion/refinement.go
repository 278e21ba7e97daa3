package conclusion

import (
	"fmt"

	"github.com/fleetline/fleetline/schema/record"
)

// Refinement is what the analyser knows of a version from other records than its own.
type Refinement struct {
	UID             string `json:"uid"`
	ResourceVersion string `json:"resourceVersion"`
	Deleted         bool   `json:"deleted"`
	// Superseded marks an audit log's stand-in for a deletion that a watch has recorded, or the other way round.
	Superseded bool `json:"superseded,omitempty"`
	// User sent the request that made the version.
	User string `json:"user,omitempty"`

	// The rest compares a snapshot's version with that of the snapshot before.
	Previous          string       `json:"previous,omitempty"`
	Class             record.Class `json:"class,omitempty"`
	Paths             []string     `json:"paths,omitempty"`
	FinalizersAdded   []string     `json:"finalizersAdded,omitempty"`
	FinalizersRemoved []string     `json:"finalizersRemoved,omitempty"`
}

// Key identifies the version among those of a name.
func (r Refinement) Key() string { return fmt.Sprintf("%s/%s/%t", r.UID, r.ResourceVersion, r.Deleted) }
