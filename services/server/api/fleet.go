package api

import (
	"cmp"
	"net/http"
	"time"

	"github.com/fleetline/fleetline/queries/answer/overview"
	"github.com/fleetline/fleetline/queries/answer/rate"
	"github.com/fleetline/fleetline/queries/answer/search"
)

func (s *server) fleet(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	filter := overview.Filter{
		Clusters:  overview.Clusters{Cluster: p.text("cluster"), Label: p.text("label")},
		Namespace: p.text("namespace"), Kind: p.text("kind"), Type: p.findingType(), Cause: p.text("cause"),
		Window: p.window(), Examples: p.limit(),
	}
	if err := p.check(); err != nil {
		return err
	}
	return reply(w)(overview.Read(request.Context(), s.Store, filter, time.Now().UTC()))
}

func (s *server) choices(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	cluster := p.text("cluster")
	if err := p.check(); err != nil {
		return err
	}
	return reply(w)(overview.ReadChoices(request.Context(), s.Store, cluster))
}

func (s *server) writes(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	selection := rate.Selection{
		Clusters: p.list("cluster"), Namespace: p.text("namespace"), Kind: p.text("kind"), Window: p.window(), Buckets: overview.Buckets,
	}
	if count := len(selection.Clusters); count == 0 || count > rate.MaxClusters || selection.Window.Since.IsZero() ||
		selection.Window.Until.IsZero() {
		p.refuse("give since, until, and cluster 1 to %d times", rate.MaxClusters)
	}
	if err := p.check(); err != nil {
		return err
	}
	return reply(w)(rate.OfClusters(request.Context(), s.Store, selection))
}

func (s *server) search(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	asked := search.Request{
		Text: p.required("q"), Cluster: p.text("cluster"), Namespace: p.text("namespace"), Limit: cmp.Or(p.limit(), search.DefaultLimit),
	}
	if err := p.check(); err != nil {
		return err
	}
	return reply(w)(search.Find(request.Context(), s.Store, asked, time.Now()))
}
