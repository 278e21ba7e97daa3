package finding

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/finding/conclusion"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

//go:embed *.sql
var sqlFiles embed.FS
var sqlFile = store.ParseSQL(sqlFiles)

// ErrNotFound means that no finding has the ID, or that it was withdrawn.
var ErrNotFound = errors.New("no such finding")

// List returns a page of findings, of one type or else of all.
func List(ctx context.Context, db *store.Store, filter conclusion.Filter, findingType string) (conclusion.Page[Finding], error) {
	return conclusion.List[Finding](ctx, db, conclusion.Findings, filter, OfType(findingType))
}

// OfType selects the findings of one type or, if that is empty, of all.
func OfType(findingType string) conclusion.Condition {
	return conclusion.Condition{SQL: "{type:String} IN ('', type)", Params: store.Params{"type": findingType}}
}

// Get returns one finding.
func Get(ctx context.Context, db *store.Store, id string) (Finding, error) {
	page, err := conclusion.List[Finding](ctx, db, conclusion.Findings, conclusion.Filter{Limit: 1}, withID(id))
	if err != nil {
		return Finding{}, err
	}
	if len(page.Items) == 0 {
		return Finding{}, fmt.Errorf("%w: %q; `fleetline findings` lists their IDs", ErrNotFound, id)
	}
	return page.Items[0], nil
}

func withID(id string) conclusion.Condition {
	return conclusion.Condition{SQL: "key = {id:String}", Params: store.Params{"id": id}}
}

// Involving returns the latest findings of any cluster, begun by until, that have one of the UIDs as subject or related object.
func Involving(ctx context.Context, db *store.Store, key record.Key, uids []string, until time.Time) ([]Finding, error) {
	page, err := conclusion.List[Stored](ctx, db, conclusion.Findings, conclusion.Filter{Until: until}, conclusion.Condition{
		SQL: sqlFile("involving.sql"),
		Params: store.Params{
			"uids": uids, "own": key.Cluster, "scope": conclusion.ScopeOf(key).Name,
			"group": key.Group, "kind": key.Kind, "namespace": key.Namespace, "name": key.Name,
		},
	})
	findings := []Finding{}
	for _, s := range page.Items {
		for _, object := range s.MoreRelated {
			if object.Cluster == key.Cluster && slices.Contains(uids, object.UID) {
				s.Related = append(s.Related, object)
			}
		}
		findings = append(findings, s.Finding)
	}
	return findings, err
}
