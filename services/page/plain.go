package page

import (
	_ "embed"
	"errors"
	"html/template"
	"net/http"

	"github.com/fleetline/fleetline/queries/conclusion"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/phrase"
	"github.com/fleetline/fleetline/schema/store"
)

//go:embed plain.html
var source string

var layout = template.Must(template.New("page").Funcs(template.FuncMap{
	"time":    phrase.Time,
	"seconds": phrase.Seconds,
	"advice":  func(step string) string { advice, _ := phrase.CutCommand(step); return advice },
	"command": func(step string) string { _, command := phrase.CutCommand(step); return command },
}).Parse(source))

const findingsOnPage = 50

// plain lists the findings and the clusters.
func plain(db *store.Store) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		findings, err := finding.List(r.Context(), db, conclusion.Filter{Limit: findingsOnPage, Cursor: r.URL.Query().Get("cursor")}, "")
		if errors.Is(err, conclusion.ErrBadCursor) {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		clusters, clustersErr := coverage.Summaries(r.Context(), db)
		if errors.Join(err, clustersErr) != nil {
			http.Error(w, "Fleetline cannot read its database; /readyz says why.", http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'")
		// This fails only if the client has gone.
		_ = layout.Execute(w, map[string]any{"Findings": findings, "Clusters": clusters})
	})
}
