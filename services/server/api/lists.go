package api

import (
	"cmp"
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
)

func (s *server) findings(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	return list[finding.Finding](s, w, request, p, conclusion.Findings, finding.OfType(p.findingType()))
}

func (s *server) deletions(w http.ResponseWriter, request *http.Request) error {
	return list[stall.Deletion](s, w, request, paramsOf(request), conclusion.Deletions, conclusion.Condition{})
}

func (s *server) recreations(w http.ResponseWriter, request *http.Request) error {
	return list[race.Recreation](s, w, request, paramsOf(request), conclusion.Recreations, conclusion.Condition{})
}

func list[T any](s *server, w http.ResponseWriter, request *http.Request, p *params, from conclusion.Table, c conclusion.Condition) error {
	filter := p.filter()
	if err := p.check(); err != nil {
		return err
	}
	page, err := conclusion.List[T](request.Context(), s.Store, from, filter, c)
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
