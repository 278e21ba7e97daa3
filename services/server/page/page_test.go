package page

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/conclusion"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestMain(m *testing.M) { storetest.Run(m) }

func TestThePlainPage(t *testing.T) {
	db := storetest.Open(t)
	get := func(target string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		Handler(db, "").ServeHTTP(response, httptest.NewRequest(http.MethodGet, target, nil))
		return response
	}
	assert.Contains(t, get("/plain").Body.String(), "Nothing is recorded yet")
	assert.Equal(t, http.StatusBadRequest, get("/plain?cursor=!").Code)

	const markup = "<b>bold</b>"
	f := finding.Finding{
		ID: "stall-1", Type: finding.Stall, Cluster: markup, Subject: record.Ref{Kind: "Role", Name: markup},
		Start: record.MinTime, Summary: markup,
		Evidence: []finding.Evidence{{Text: markup}}, Unknowns: []string{markup}, NextSteps: []string{markup + ": kubectl " + markup},
	}
	set := conclusion.Set{}
	set.Open(conclusion.ScopeOf(f.Key()))
	set.Add(conclusion.ScopeOf(f.Key()), f.ID, f.Tidy())
	require.NoError(t, conclusion.Replace(t.Context(), db, conclusion.Findings, set, conclusion.Keys{}))
	body := get("/plain").Body.String()
	assert.Contains(t, body, "&lt;b&gt;bold")
	assert.NotContains(t, body, markup)
}

func request(app fstest.MapFS, target string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	teapot := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	serve(app, teapot).ServeHTTP(response, httptest.NewRequest(http.MethodGet, target, nil))
	return response
}

func TestWithoutTheAppThePlainPageIsInFront(t *testing.T) {
	assert.Equal(t, http.StatusTeapot, request(nil, "/").Code)
	assert.Equal(t, http.StatusNotFound, request(nil, "/sql").Code)
}

func TestEveryPathOfTheAppFindsItsRoot(t *testing.T) {
	app := fstest.MapFS{"index.html": {Data: []byte("<html><head></head></html>")}, "assets/app-1.js": {Data: []byte("run()")}}
	nonces := map[string]bool{}
	for _, c := range []struct {
		target, root string
		status       int
	}{
		{"/", "./", http.StatusOK},
		{"/sql?q=a/b", "./", http.StatusOK},
		{"/findings/a%2Fb", "./../", http.StatusOK},
		{"/no/such/view", "./../../", http.StatusNotFound},
	} {
		response := request(app, c.target)
		assert.Equal(t, c.status, response.Code, c.target)
		assert.Contains(t, response.Body.String(), `<base href="`+c.root+`">`, c.target)
		nonce := regexp.MustCompile(`^default-src 'none'; script-src 'self'; style-src 'self' 'nonce-(\w+)';`).
			FindStringSubmatch(response.Header().Get("Content-Security-Policy"))
		require.NotNil(t, nonce)
		assert.Contains(t, response.Body.String(), nonce[1])
		nonces[nonce[1]] = true
	}
	assert.Len(t, nonces, 4)

	assert.Equal(t, "run()", request(app, "/assets/app-1.js").Body.String())
	missing := request(app, "/assets/app-0.js")
	assert.Equal(t, http.StatusNotFound, missing.Code)
	assert.Empty(t, missing.Header().Get("Cache-Control"))
}
