package api_test

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/services/server/api"
	"github.com/fleetline/fleetline/services/server/signin"
)

func (s *service) behind(t *testing.T, guard api.Guard) {
	server := httptest.NewServer(guard.Around(s.instance.Handler))
	t.Cleanup(server.Close)
	s.url = server.URL
}

func TestTokensSignInAndEndWithTheirFiles(t *testing.T) {
	s, dir := start(t, "hub"), t.TempDir()
	reader, importer := strings.Repeat("r", 24), strings.Repeat("i", 24)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "reader"), []byte("\ufeff"+reader+"\r\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "importer"), []byte(importer), 0o600))
	tokens, err := signin.OpenTokens(dir, zerolog.Nop())
	require.NoError(t, err)
	s.behind(t, api.Guard{Methods: signin.Methods{Tokens: tokens, UserHeader: signin.DefaultUserHeader}, Importers: []string{"importer"}})

	bearer := "Authorization: Bearer " + reader
	for header, want := range map[string]int{
		bearer:                             200,
		"Authorization: bearer  " + reader: 200,
		"Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+reader)): 200,
		bearer + "r":               401,
		"Authorization: Bearer ":   401,
		"X-Forwarded-User: reader": 401,
	} {
		for _, line := range []string{"GET /", "GET /metrics", "GET /api/v1/findings", "GET /api/v1/export"} {
			answer := s.call(t, line, "", header)
			assert.Equal(t, want, answer.status, "%s with %s", line, header)
			assert.NotContains(t, string(answer.body), reader)
		}
	}
	assert.Equal(t, 200, s.call(t, "GET /readyz", "", "Host: 10.0.0.7:7470").status)
	assert.Equal(t, 401, s.call(t, "GET /readyz/../api/v1/findings", "").status)
	// A browser adds a remembered password to whatever another site's page asks for.
	assert.Equal(t, 403, s.call(t, "POST /api/v1/sync", "", bearer, "Origin: https://other.example").status)
	assert.Equal(t, 403, s.call(t, "GET /api/v1/export", "", bearer, "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: script").status)
	assert.Equal(t, 200, s.call(t, "GET /", "", bearer, "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document").status)

	assert.Contains(t, string(s.call(t, "POST /api/v1/ingest?cluster=hub", "", bearer).body), "--importers")
	assert.Equal(t, 400, s.call(t, "POST /api/v1/ingest?cluster=hub", "no batch", "Authorization: Bearer "+importer).status)

	require.NoError(t, os.Remove(filepath.Join(dir, "reader")))
	require.Eventually(t, func() bool {
		return s.call(t, "GET /", "", bearer).status == http.StatusUnauthorized
	}, time.Minute, 100*time.Millisecond)
}

func TestOnlyATrustedProxyNamesAUser(t *testing.T) {
	s := start(t)
	behind := func(proxy string) {
		networks, err := signin.ParseNetworks([]string{proxy})
		require.NoError(t, err)
		s.behind(t, api.Guard{Methods: signin.Methods{Proxies: networks, UserHeader: "X-User"}, Hosts: []string{"fleetline.example"}})
	}
	behind("10.0.8.0/24")
	assert.Equal(t, 401, s.call(t, "GET /", "", "X-User: sre", "X-Forwarded-For: 10.0.8.1").status)
	behind("127.0.0.1")
	assert.Equal(t, 200, s.call(t, "GET /", "", "X-User: sre", "Host: Fleetline.example").status)
	assert.Equal(t, 401, s.call(t, "GET /", "", "X-Forwarded-User: sre").status)
	assert.Equal(t, 403, s.call(t, "GET /", "", "X-User: sre", "Host: rebound.example").status)
}
