package lifecycle

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/queries/evidence/chain"
	"github.com/fleetline/fleetline/schema/record"
)

// readComplaints keeps what each terminating Namespace says now, or last said before it went.
func (l Loader) readComplaints(ctx context.Context, names []record.Key) error {
	var namespaces []*Life
	versions := map[chain.ID]*record.Change{}
	for _, name := range names {
		for _, life := range l.names[name] {
			if life.IsNamespace() && life.FirstDeleting() != nil && !life.Reported {
				namespaces = append(namespaces, life)
				for i := range life.Versions {
					versions[chain.IDOf(life.Cluster, &life.Versions[i].Change)] = &life.Versions[i].Change
				}
			}
		}
	}
	if len(namespaces) == 0 {
		return nil
	}
	bodies, err := chain.LoadWhole(ctx, l.db, versions)
	if err != nil {
		return err
	}
	for _, life := range namespaces {
		for _, version := range life.Versions {
			if version.ResourceVersion == "" {
				continue
			}
			// A version that cannot be rebuilt says nothing.
			body, _ := bodies.Whole(chain.IDOf(life.Cluster, &version.Change))
			if complaints := complaintsOf(body); (len(complaints) > 0 || life.Gone == nil) && !slices.Equal(complaints, life.Complaints) {
				life.Complaints, life.ComplainedAt = complaints, version.Time
			}
		}
	}
	return nil
}

func complaintsOf(namespace json.RawMessage) (complaints []string) {
	var object struct {
		Status struct {
			Conditions []struct{ Type, Status, Message string }
		}
	}
	_ = json.Unmarshal(namespace, &object)
	for _, condition := range object.Status.Conditions {
		if condition.Status == "True" && strings.HasPrefix(condition.Type, "Namespace") {
			complaints = append(complaints, condition.Type+": "+condition.Message)
		}
	}
	return complaints
}
