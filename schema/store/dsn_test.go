package store_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/cert"

	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestAPasswordAndACAAreReadFromFilesAndFollowThem(t *testing.T) {
	engine, dir := storetest.Engine(t), t.TempDir()
	var right atomic.Value
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("X-ClickHouse-Key") != right.Load() {
			http.Error(w, "wrong password", http.StatusForbidden)
			return
		}
		engine.ServeHTTP(w, request)
	}))
	defer server.Close()
	password, ca := filepath.Join(dir, "password"), filepath.Join(dir, "ca.crt")
	pem, err := cert.EncodeCertificates(server.Certificate())
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(ca, pem, 0o600))
	rotate := func(to string) {
		right.Store(to)
		require.NoError(t, os.WriteFile(password, []byte(to+"\r\n"), 0o600))
	}
	rotate("first p@ss/word")

	base := server.URL + "/default?secure=true&username=me"
	db := storetest.Connect(t, base+"&password_file="+password+"&ca_file="+ca)
	require.NoError(t, db.Ping(t.Context()))
	rotate("second")
	_ = db.Ping(t.Context()) // The open connection fails once.
	require.NoError(t, db.Ping(t.Context()))

	for more, want := range map[string]string{
		"&password_file=" + password:                 "certificate",
		"&password_file=" + dir + "/none":            "cannot read ClickHouse's password",
		"&password=second&password_file=" + password: "give only one",
		"&ca_file=" + password:                       "check that ca_file in the DSN names a PEM certificate",
	} {
		_, err := store.OpenServer(t.Context(), base+more)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "second")
	}
}
