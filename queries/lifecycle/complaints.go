package lifecycle

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/queries/history"
	"github.com/fleetline/fleetline/schema/record"
)

// readComplaints keeps what each terminating Namespace says now, or last said before it went.
func (l loader) readComplaints(ctx context.Context) error {
	for _, name := range l.Subjects {
		terminating := map[string]*Life{}
		for _, life := range l.names[name] {
			if life.IsNamespace() && life.FirstDeleting() != nil {
				terminating[life.UID] = life
			}
		}
		if len(terminating) == 0 {
			continue
		}
		err := history.Each(ctx, l.db, name, func(change record.Change, object json.RawMessage) error {
			if life := terminating[change.UID]; life != nil {
				if complaints := complaintsOf(object); (len(complaints) > 0 || life.Gone == nil) && !slices.Equal(complaints, life.Complaints) {
					life.Complaints, life.ComplainedAt = complaints, change.Time
				}
			}
			return nil
		})
		if err != nil {
			return err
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
	// A version that cannot be rebuilt says nothing.
	_ = json.Unmarshal(namespace, &object)
	for _, condition := range object.Status.Conditions {
		if condition.Status == "True" && strings.HasPrefix(condition.Type, "Namespace") {
			complaints = append(complaints, condition.Type+": "+condition.Message)
		}
	}
	return complaints
}
