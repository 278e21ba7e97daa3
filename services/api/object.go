package api

import (
	"net/http"

	"github.com/fleetline/fleetline/queries/history"
	"github.com/fleetline/fleetline/queries/lookup"
	"github.com/fleetline/fleetline/queries/why"
	"github.com/fleetline/fleetline/schema/record"
)

// objectOf checks the parameters, of which none may be read afterwards, and finds the name that they mean.
func (s *server) objectOf(request *http.Request, p *params, object lookup.Request) (record.Key, error) {
	kind, group := p.text("kind"), p.text("group")
	if kind == "" && group != "" || kind != "" && (object.Cluster == "" || object.Name == "") {
		p.refuse("to name an object exactly, give cluster, kind and name, and its group and namespace if it has any")
	}
	if err := p.check(); err != nil {
		return record.Key{}, err
	}
	if kind == "" {
		return lookup.Find(request.Context(), s.Store, object)
	}
	return record.Key{Cluster: object.Cluster, Ref: record.Ref{Group: group, Kind: kind, Namespace: object.Namespace, Name: object.Name}}, nil
}

func (s *server) why(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	object, until := p.object(), p.time("until")
	key, err := s.objectOf(request, p, object)
	if err != nil {
		return err
	}
	return reply(w)(why.Explain(request.Context(), s.Store, key, until))
}

func (s *server) history(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	object, at := p.object(), p.time("at")
	filter := history.Filter{Limit: p.limit(), Cursor: p.text("cursor")}
	filter.Since, filter.Until = p.timeRange()
	if !at.IsZero() && filter != (history.Filter{}) {
		p.refuse("at asks for one version, so it does not go with since, until, limit or cursor")
	}
	key, err := s.objectOf(request, p, object)
	if err != nil {
		return err
	}
	if !at.IsZero() {
		return reply(w)(history.At(request.Context(), s.Store, key, at))
	}
	page, err := history.List(request.Context(), s.Store, key, filter)
	if err != nil {
		return err
	}
	return writePage(w, request, page.Versions, page.Next)
}

func (s *server) version(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	object, at := p.object(), p.time("at")
	place := history.Place{UID: p.text("uid"), ResourceVersion: p.text("resourceVersion"), Deleted: p.flag("deleted")}
	if placed := place.UID != "" && place.ResourceVersion != ""; placed != at.IsZero() {
		p.refuse("give either at, or uid and resourceVersion")
	}
	key, err := s.objectOf(request, p, object)
	if err != nil {
		return err
	}
	if !at.IsZero() {
		return reply(w)(history.SheetAt(request.Context(), s.Store, key, at))
	}
	return reply(w)(history.SheetOf(request.Context(), s.Store, key, place))
}
