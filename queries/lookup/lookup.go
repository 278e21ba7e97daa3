// Package lookup finds the object that a person means by KIND/NAME, whether or
// not it still exists. It never settles for a name that is merely alike.
package lookup

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

var (
	//go:embed matches.sql
	matchesSQL string
	//go:embed hearsay.sql
	hearsaySQL string
)

// ErrBadName means that a name is not of the form KIND/NAME.
var ErrBadName = errors.New("name an object as KIND/NAME, like ns/shop or deploy/web")

// Request names an object as kubectl does. Namespace and Cluster may be empty.
type Request struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Cluster   string `json:"cluster"`
}

// search is a Request with its kind resolved.
type search struct {
	Request
	kindText, objectName string
	catalogue            catalogue
	kinds                []groupKind
}

// Find returns the key, without a UID, of the one name that fits the request.
// Otherwise the error is an *Ambiguous, a *NotFound or wraps ErrBadName.
func Find(ctx context.Context, db *store.Store, request Request) (record.Key, error) {
	kindText, name, _ := strings.Cut(request.Name, "/")
	switch {
	case kindText == "" || name == "":
		return record.Key{}, fmt.Errorf("%q lacks a kind or a name; %w", request.Name, ErrBadName)
	case strings.Contains(name, "/"):
		return record.Key{}, fmt.Errorf("%q has more than one slash; %w, and give its namespace with -n", request.Name, ErrBadName)
	}
	s := search{Request: request, kindText: kindText, objectName: name}
	// Learning every kind means reading every object's, which only a name that is not found needs.
	found, err := s.amongKindsOf(ctx, db, name)
	if err == nil && found.Total == 0 {
		found, err = s.amongKindsOf(ctx, db, "")
	}
	if err == nil && found.Total == 0 {
		found, err = s.matches(ctx, db, hearsaySQL)
	}
	switch {
	case err != nil:
		return record.Key{}, fmt.Errorf("looking for %s: %w", request.Name, err)
	case found.Total == 0:
		return record.Key{}, s.notFound(ctx, db)
	case found.Total > 1:
		return record.Key{}, found
	}
	return found.Candidates[0], nil
}

func (s *search) amongKindsOf(ctx context.Context, db *store.Store, name string) (_ *Ambiguous, err error) {
	if s.catalogue, err = loadCatalogue(ctx, db, name); err != nil {
		return nil, err
	}
	s.kinds = s.catalogue.resolve(s.kindText)
	return s.matches(ctx, db, matchesSQL)
}

func (s *search) params(limit int) store.Params {
	kinds := []any{}
	for _, tuples := range store.Tuples(s.kinds, func(k groupKind) []any { return []any{k.group, k.kind} }) {
		kinds = append(kinds, tuples...)
	}
	return store.Params{"resource": strings.ToLower(s.kindText), "name": s.objectName, "namespace": s.Namespace, "cluster": s.Cluster, "kinds": kinds, "limit": limit}
}

func (s *search) matches(ctx context.Context, db *store.Store, sql string) (*Ambiguous, error) {
	found := &Ambiguous{Request: s.Request}
	return found, db.Each(ctx, store.Query{SQL: sql, Params: s.params(maxCandidates)}, func(row store.Row) error {
		var names [][]string
		differ := &found.differ
		if err := row.Scan(&found.Total, &differ.cluster, &differ.namespace, &differ.kind, &differ.letterCase, &names); err != nil {
			return err
		}
		for _, n := range names {
			found.Candidates = append(found.Candidates,
				record.Key{Cluster: n[0], Ref: record.Ref{Kind: n[1], Namespace: n[2], Name: n[3], Group: n[4]}})
		}
		return nil
	})
}
