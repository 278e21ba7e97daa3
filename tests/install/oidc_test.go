package install

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/cert"

	"github.com/fleetline/fleetline/tests/support/binary"
)

// issuer is an OIDC provider that signs in whoever a request's cookie names.
func issuer(t *testing.T) *httptest.Server {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	type object = map[string]any
	text := base64.RawURLEncoding.EncodeToString
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		self := "http://" + request.Host
		w.Header().Set("Content-Type", "application/json")
		switch request.URL.Path {
		case "/authorize":
			code := request.CookiesNamed("email")[0].Value + " " + request.FormValue("nonce")
			http.Redirect(w, request, request.FormValue("redirect_uri")+"?"+
				url.Values{"code": {code}, "state": {request.FormValue("state")}}.Encode(), http.StatusFound)
		case "/token":
			email, nonce, _ := strings.Cut(request.FormValue("code"), " ")
			claims, _ := json.Marshal(object{
				"iss": self, "aud": "fleetline", "sub": "1", "email": email, "nonce": nonce, "exp": time.Now().Add(time.Hour).Unix(),
			})
			signed := text([]byte(`{"alg":"RS256"}`)) + "." + text(claims)
			digest := sha256.Sum256([]byte(signed))
			signature, _ := rsa.SignPKCS1v15(nil, key, crypto.SHA256, digest[:])
			_ = json.NewEncoder(w).Encode(object{
				"access_token": "unused", "token_type": "Bearer", "id_token": signed + "." + text(signature),
			})
		case "/keys":
			_ = json.NewEncoder(w).Encode(object{"keys": []object{{"kty": "RSA", "e": "AQAB", "n": text(key.N.Bytes())}}})
		default:
			_ = json.NewEncoder(w).Encode(object{
				"issuer": self, "authorization_endpoint": self + "/authorize", "token_endpoint": self + "/token",
				"jwks_uri": self + "/keys",
			})
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func TestReadersSignInThroughTheChartsProxyAndScriptsWithTokens(t *testing.T) {
	t.Parallel()
	s, provider, token := newStage(t), issuer(t), rand.Text()
	centre := s.site(hub(t), "oidc", "")
	centre.secret("fleetline-oidc", map[string]string{"client-secret": "hunter2", "cookie-secret": strings.Repeat("0f", 16)})
	centre.secret("tokens", map[string]string{"nightly": token})
	centre.install(centralChart, fmt.Sprintf(`
hub: {enabled: false}
web: {host: fleetline.example.com}
signIn: {tokensSecret: tokens,
  oidc: {enabled: true, image: oauth2-proxy, issuerURL: %q, clientID: fleetline, emailDomains: [example.com]}}`, provider.URL))
	centre.start()
	s.awaitReady("fleetline-0/server", "fleetline-0/oidc", "fleetline-registrar-0/registrar")

	roots, err := cert.NewPool(centre.caFile())
	require.NoError(t, err)
	known := map[string]string{
		"fleetline.example.com:443": s.address("fleetline:443"), provider.Listener.Addr().String(): provider.Listener.Addr().String(),
	}
	browser := func(email string) func(path, body string) (int, string) {
		jar, _ := cookiejar.New(nil)
		jar.SetCookies(&url.URL{Scheme: "http", Host: "127.0.0.1"}, []*http.Cookie{{Name: "email", Value: email}})
		client := &http.Client{Jar: jar, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots},
			DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
				return net.Dial(network, known[address])
			}}}
		return func(line, body string) (int, string) {
			method, path, _ := strings.Cut(line, " ")
			request, _ := http.NewRequest(method, "https://fleetline.example.com"+path, strings.NewReader(body))
			request.Header = http.Header{"X-Forwarded-Email": {"forged@example.com"}, "Origin": {"https://fleetline.example.com"}}
			response, err := client.Do(request)
			require.NoError(t, err)
			defer response.Body.Close()
			text, _ := io.ReadAll(response.Body)
			return response.StatusCode, string(text)
		}
	}
	status, _ := browser("outsider@example.org")("GET /api/v1/findings", "")
	assert.Equal(t, http.StatusForbidden, status)
	reader := browser("sre@example.com")
	status, body := reader("GET /api/v1/findings", "")
	require.Equal(t, http.StatusOK, status, body)
	status, body = reader("POST /api/v1/sql", `{"query": "SELECT 41 + 1"}`)
	require.Equal(t, http.StatusOK, status, body)

	ask := []string{"sql", "--server", "https://" + s.address("fleetline:7470"), "--server-ca", centre.caFile(), "SELECT 43"}
	assert.Contains(t, binary.Run(t, ask...).Stderr, "sign in with a token")
	assert.Contains(t, binary.Output(t, append(ask, "--token", token)...), "43")

	assertForgeriesRefused(t, "https://"+s.address("fleetline-0:7470"))

	server := s.containers["fleetline-0/server"]
	server.AwaitLog(`"user":"sre@example.com","via":"proxy".*"query":"SELECT 41 \+ 1"`)
	server.AwaitLog(`"user":"nightly","via":"token".*"query":"SELECT 43"`)
	for name, c := range s.containers {
		assert.NotRegexp(t, "forged|hunter2|"+token, c.Stderr()+c.Stdout(), name)
	}
}

// assertForgeriesRefused calls from loopback, as a service mesh or a port-forward does.
func assertForgeriesRefused(t *testing.T, server string) {
	for _, header := range []string{"X-Forwarded-Email", "X-Forwarded-User"} {
		request, _ := http.NewRequest(http.MethodGet, server+"/api/v1/findings", nil)
		request.Header.Set(header, "forged@example.com")
		response, err := prober.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, http.StatusUnauthorized, response.StatusCode, header)
	}
}

func TestTheChartsProxyServesARenewedCertificateAndOutlivesTheServer(t *testing.T) {
	t.Parallel()
	s, provider := newStage(t), issuer(t)
	centre := s.site(hub(t), "renewal", "")
	renew := func(host string) {
		certificate, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
		require.NoError(t, err)
		centre.secret("web", map[string]string{"tls.crt": string(certificate), "tls.key": string(key)})
	}
	serves := func(host string) func() bool {
		return func() bool {
			response, err := prober.Get("https://" + s.address("fleetline:443") + "/ping")
			return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK &&
				response.TLS.PeerCertificates[0].DNSNames[0] == host
		}
	}
	renew("first.example.com")
	centre.secret("fleetline-oidc", map[string]string{"client-secret": "hunter2", "cookie-secret": strings.Repeat("0f", 16)})
	values := fmt.Sprintf(`
hub: {enabled: false}
web: {host: fleetline.example.com, tlsSecret: web}
signIn: {oidc: {enabled: true, image: oauth2-proxy, issuerURL: %q, clientID: fleetline, emailDomains: [example.com]}}`, provider.URL)
	centre.install(centralChart, values)
	centre.start()
	all := []string{"fleetline-0/server", "fleetline-0/oidc", "fleetline-registrar-0/registrar"}
	s.awaitReady(all...)
	s.await("the first certificate is served", serves("first.example.com"))

	renew("second.example.com")
	s.await("the second is", serves("second.example.com"))
	assertForgeriesRefused(t, "https://"+s.address("fleetline-0:7470"))

	// It leaves its socket behind.
	s.containers["fleetline-0/server"].Kill()
	s.awaitReady(all...)

	render := []string{"template", centralChart, "--values", write(t, filepath.Join(t.TempDir(), "values.yaml"), values)}
	assert.Equal(t, output(t, "helm", render...), output(t, "helm", render...), "nothing is generated, so an upgrade changes nothing")
}
