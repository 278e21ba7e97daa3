package api_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/services/server"
	"github.com/fleetline/fleetline/services/server/api"
)

func (s *service) ask(t *testing.T, request api.SQLRequest, trailers bool) (trailer http.Header, body []byte, broken error) {
	text, err := json.Marshal(request)
	require.NoError(t, err)
	post, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+"/api/v1/sql", bytes.NewReader(text))
	require.NoError(t, err)
	if trailers {
		post.Header.Set("TE", "trailers")
	}
	response, err := http.DefaultClient.Do(post)
	require.NoError(t, err)
	defer response.Body.Close()
	body, broken = io.ReadAll(response.Body)
	require.Equal(t, http.StatusOK, response.StatusCode, "%s", body)
	return response.Trailer, body, broken
}

func TestALongResultSaysHowItEnded(t *testing.T) {
	s := start(t)
	for rows, cut := range map[int]string{29_999: "true", 30_000: "false"} {
		trailer, body, err := s.ask(t, api.SQLRequest{Query: "SELECT * FROM numbers(30000)", Format: "csv", MaxRows: rows}, false)
		require.NoError(t, err)
		assert.Equal(t, []any{rows + 1, cut}, []any{bytes.Count(body, []byte("\n")), trailer.Get(api.TruncatedHeader)})
	}

	failing := api.SQLRequest{Query: "SELECT number, throwIf(number = 400000, 'too far') FROM numbers(500000)", MaxRows: 1e6}
	trailer, body, err := s.ask(t, failing, true)
	require.NoError(t, err)
	assert.Contains(t, trailer.Get(api.ErrorTrailer), "too%20far")
	assert.False(t, json.Valid(body))
	_, _, err = s.ask(t, failing, false)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestClickHouseReadsOurParquet(t *testing.T) {
	s := start(t)
	_, body, err := s.ask(t, api.SQLRequest{Format: "parquet", Params: map[string]string{"text": "it's\t=é"}, Query: `
		SELECT {text:String} AS z, bitNot(number) AS big, -5 AS small, 0.25 AS share, number = 0 AND true AS first,
			if(number = 0, NULL, toDateTime64('2026-03-01 09:30:00.123456', 6, 'UTC')) AS end,
			toDate('2026-03-02') AS week, ['a', 'b'] AS list
		FROM numbers(2)`}, false)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "rows.parquet")
	require.NoError(t, os.WriteFile(path, body, 0o600))
	if os.Getenv("FLEETLINE_TEST_CLICKHOUSE") != "" {
		t.Skip("a server cannot read this machine's files")
	}
	assert.Equal(t, []string{
		`{"z":"it's\t=é","big":18446744073709551615,"small":-5,"share":0.25,"first":true,"end":null,"week":"2026-03-02","list":["a","b"]}`,
		`{"z":"it's\t=é","big":18446744073709551614,"small":-5,"share":0.25,"first":false,"end":"2026-03-01 ` +
			`09:30:00.123456","week":"2026-03-02","list":["a","b"]}`,
	}, storetest.Rows(t, s.instance.Store, "SELECT formatRowNoNewline('JSONEachRow', *) FROM file('"+path+"')"))
}

func TestUsersSQLRunsAsItsOwnUser(t *testing.T) {
	t.Parallel()
	engine, strays := storetest.Engine(t), atomic.Int32{}
	clickHouse := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		user, _, _ := request.BasicAuth()
		if strings.Contains(request.URL.RawQuery+string(body), "needle") && user+request.Header.Get("X-ClickHouse-User") != "reader" {
			strays.Add(1)
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		engine.ServeHTTP(w, request)
	}))
	defer clickHouse.Close()
	at := "@" + clickHouse.Listener.Addr().String() + "/users_" + rand.Text()
	config := server.Config{
		ClickHouse: "http://writer:a" + at, SQLClickHouse: "http://reader:b" + at + "x", Sink: true, OneShot: true, Log: zerolog.Nop(),
	}
	_, err := server.Open(t.Context(), config)
	require.ErrorContains(t, err, "differ only in their user")

	for dsn, separate := range map[string]bool{"http://reader:b" + at: true, "": false} {
		strays.Store(0)
		config.SQLClickHouse = dsn
		n, err := server.Open(t.Context(), config)
		require.NoError(t, err)
		answer := httptest.NewRecorder()
		n.Handler.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/api/v1/sql",
			strings.NewReader(`{"query": "SELECT count() AS needle FROM changes"}`)))
		n.Close()
		assert.JSONEq(t, `[{"needle": 0}]`, answer.Body.String())
		assert.Equal(t, separate, strays.Load() == 0)
	}
}
