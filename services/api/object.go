package api

import (
	"net/http"

	"github.com/fleetline/fleetline/queries/history"
	"github.com/fleetline/fleetline/queries/lookup"
	"github.com/fleetline/fleetline/queries/why"
)

func (s *server) why(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	object, until := p.object(), p.time("until")
	if err := p.check(); err != nil {
		return err
	}
	key, err := lookup.Find(request.Context(), s.Store, object)
	if err != nil {
		return err
	}
	story, err := why.Explain(request.Context(), s.Store, key, until)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, story)
}

func (s *server) history(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	object, at := p.object(), p.time("at")
	filter := history.Filter{Limit: p.limit(), Cursor: p.text("cursor")}
	filter.Since, filter.Until = p.timeRange()
	if !at.IsZero() && filter != (history.Filter{}) {
		p.refuse("at asks for one version, so it does not go with since, until, limit or cursor")
	}
	if err := p.check(); err != nil {
		return err
	}
	key, err := lookup.Find(request.Context(), s.Store, object)
	if err != nil {
		return err
	}
	if !at.IsZero() {
		snapshot, err := history.At(request.Context(), s.Store, key, at)
		if err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, snapshot)
	}
	page, err := history.List(request.Context(), s.Store, key, filter)
	if err != nil {
		return err
	}
	return writePage(w, request, page.Versions, page.Next)
}
