package page

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/conclusion"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestMain(m *testing.M) { storetest.Run(m) }

func TestPage(t *testing.T) {
	db := storetest.Open(t)
	get := func(target string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		Handler(db).ServeHTTP(response, httptest.NewRequest(http.MethodGet, target, nil))
		return response
	}
	assert.Contains(t, get("/").Body.String(), "Nothing is recorded yet")
	assert.Equal(t, http.StatusBadRequest, get("/?cursor=!").Code)

	const markup = "<b>bold</b>"
	f := finding.Finding{
		ID: "stall-1", Type: finding.Stall, Cluster: markup, Subject: record.Ref{Kind: "Role", Name: markup}, Start: record.MinTime, Summary: markup,
		Evidence: []finding.Evidence{{Text: markup}}, Unknowns: []string{markup}, NextSteps: []string{markup + ": kubectl " + markup},
	}
	set := conclusion.Set{}
	set.Open(conclusion.ScopeOf(f.Key()))
	set.Add(conclusion.ScopeOf(f.Key()), f.ID, f.Tidy())
	require.NoError(t, conclusion.Replace(t.Context(), db, conclusion.Findings, set, conclusion.Keys{}))
	body := get("/").Body.String()
	assert.Contains(t, body, "&lt;b&gt;bold")
	assert.NotContains(t, body, markup)
}
