package api

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/detect/race"
	"github.com/fleetline/fleetline/queries/detect/stall"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/conclusion"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

func (s *server) findings(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	findingType := p.findingType()
	return list(w, request, s.Store, p,
		func(ctx context.Context, db *store.Store, filter conclusion.Filter) (conclusion.Page[finding.Finding], error) {
			return finding.List(ctx, db, filter, findingType)
		})
}

func (s *server) deletions(w http.ResponseWriter, request *http.Request) error {
	return list(w, request, s.Store, paramsOf(request), stall.List)
}

func (s *server) recreations(w http.ResponseWriter, request *http.Request) error {
	return list(w, request, s.Store, paramsOf(request), race.List)
}

type lister[T any] func(context.Context, *store.Store, conclusion.Filter) (conclusion.Page[T], error)

func list[T any](w http.ResponseWriter, request *http.Request, db *store.Store, p *params, read lister[T]) error {
	filter := p.filter()
	if err := p.check(); err != nil {
		return err
	}
	page, err := read(request.Context(), db, filter)
	if err != nil {
		return err
	}
	return writePage(w, request, page.Items, page.Next)
}

func (s *server) finding(w http.ResponseWriter, request *http.Request) error {
	return reply(w)(s.findingOf(request))
}

// findingOf is for the paths that take an ID and nothing else.
func (s *server) findingOf(request *http.Request) (finding.Finding, error) {
	if err := paramsOf(request).check(); err != nil {
		return finding.Finding{}, err
	}
	return finding.Get(request.Context(), s.Store, chi.URLParam(request, "id"))
}

// clusters pages in memory, since even a large fleet has only thousands.
func (s *server) clusters(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	limit := cmp.Or(p.limit(), conclusion.DefaultLimit)
	after, err := base64.RawURLEncoding.DecodeString(p.text("cursor"))
	if err != nil {
		return conclusion.ErrBadCursor
	}
	if err := p.check(); err != nil {
		return err
	}
	clusters, err := coverage.Summaries(request.Context(), s.Store)
	if err != nil {
		return err
	}
	clusters = slices.DeleteFunc(clusters, func(c coverage.Summary) bool { return c.Cluster <= string(after) })
	if len(clusters) <= limit {
		return writePage(w, request, clusters, "")
	}
	return writePage(w, request, clusters[:limit], base64.RawURLEncoding.EncodeToString([]byte(clusters[limit-1].Cluster)))
}

func (s *server) warnings(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	cluster, window := p.text("cluster"), p.window()
	if err := p.check(); err != nil {
		return err
	}
	return reply(w)(coverage.Warnings(request.Context(), s.Store, cluster,
		window.Or(coverage.Interval{Since: record.MinTime, Until: record.MaxTime})))
}
