package finding

import (
	"context"
	"fmt"
	"slices"

	"github.com/fleetline/fleetline/queries/finding/conclusion"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// The most related objects and next steps that a finding is listed with. The rest are stored beside those.
const (
	MaxRelated = 500
	MaxSteps   = 20
)

// Stored is a finding's document, which keeps what is too long for a list of findings.
type Stored struct {
	Finding
	MoreRelated []record.Key `json:"moreRelated,omitempty"`
	// MoreSteps take the place of the last of NextSteps, which is the query that lists them.
	MoreSteps []string `json:"moreSteps,omitempty"`
}

// Stored shortens the finding's lists.
func (f Finding) Stored() Stored {
	s := Stored{Finding: f}
	if len(f.Related) > MaxRelated {
		s.Related, s.MoreRelated = f.Related[:MaxRelated], f.Related[MaxRelated:]
	}
	if count := len(f.NextSteps); count > MaxSteps {
		const kept = MaxSteps - 1
		// An ID has nothing that SQL or a shell would act on.
		query := fmt.Sprintf(`There are %d steps in all. List them: fleetline sql --max-rows %[1]d `+
			`"SELECT advice, command FROM next_steps WHERE finding_id = '%s' ORDER BY position"`, count, f.ID)
		s.NextSteps, s.MoreSteps = append(f.NextSteps[:kept:kept], query), f.NextSteps[kept:]
	}
	return s
}

// AllRelated returns a stored finding's related objects, however many there are.
func AllRelated(ctx context.Context, db *store.Store, f Finding) ([]record.Key, error) {
	if len(f.Related) < MaxRelated {
		return slices.Clone(f.Related), nil
	}
	page, err := conclusion.List[Stored](ctx, db, conclusion.Findings, conclusion.Filter{Cluster: f.Cluster, Limit: 1}, withID(f.ID))
	if len(page.Items) == 0 {
		return slices.Clone(f.Related), err
	}
	return slices.Concat(f.Related, page.Items[0].MoreRelated), err
}
