package api

import (
	"cmp"
	"encoding/json"
	"net/http"
	"time"

	"github.com/fleetline/fleetline/queries/answer/rate"
	"github.com/fleetline/fleetline/queries/answer/timeline"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/schema/record"
)

const maxTracksRequestBytes = 256 << 10

// TracksRequest is the body of a request to /timeline/tracks.
type TracksRequest struct {
	Objects []record.Key `json:"objects"`
	Edges   []time.Time  `json:"edges"`
}

func (s *server) findingTimeline(w http.ResponseWriter, request *http.Request) error {
	found, err := s.findingOf(request)
	if err != nil {
		return err
	}
	return reply(w)(timeline.OfFinding(request.Context(), s.Store, found))
}

func (s *server) findingRate(w http.ResponseWriter, request *http.Request) error {
	found, err := s.findingOf(request)
	if err != nil {
		return err
	}
	if found.Type != finding.HotLoop {
		return newError(CodeBadRequest, "%s is a %s; only a hot loop has a rate", found.ID, found.Type)
	}
	return reply(w)(rate.OfLoop(request.Context(), s.Store, found))
}

func (s *server) objectTimeline(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	key, err := s.objectOf(request, p, p.object())
	if err != nil {
		return err
	}
	return reply(w)(timeline.OfObject(request.Context(), s.Store, key))
}

func (s *server) browse(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	scope := timeline.Scope{
		Cluster: p.required("cluster"), Namespace: p.text("namespace"), Kind: p.text("kind"), Name: p.text("name"),
		Window: p.window(), Unchanged: p.flag("unchanged"),
	}
	if err := p.check(); err != nil {
		return err
	}
	return reply(w)(timeline.Browse(request.Context(), s.Store, scope))
}

func (s *server) tracks(w http.ResponseWriter, request *http.Request) error {
	if err := paramsOf(request).check(); err != nil {
		return err
	}
	body, err := readBody(w, request, maxTracksRequestBytes)
	if err != nil {
		return err
	}
	var asked TracksRequest
	if err := json.Unmarshal(body, &asked); err != nil {
		return newError(CodeBadRequest, "send objects and edges as JSON: %s", err)
	}
	return reply(w)(timeline.Tracks(request.Context(), s.Store, asked.Objects, asked.Edges))
}

func (s *server) remarks(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	object, window := p.object(), p.window()
	key, err := s.objectOf(request, p, object)
	if err != nil {
		return err
	}
	window = coverage.Interval{Since: cmp.Or(window.Since, record.MinTime), Until: cmp.Or(window.Until, record.MaxTime)}
	return reply(w)(timeline.ListRemarks(request.Context(), s.Store, key, window))
}
