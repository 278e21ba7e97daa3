package api

import (
	"net/http"
	"net/url"

	"github.com/fleetline/fleetline/services/monitor"
)

// Guard keeps other sites' pages from using a browser to reach the API, which
// has no login. Unless anyHost is set, it also refuses every name that is not
// loopback's own, since any site can point its name at 127.0.0.1.
func Guard(next http.Handler, anyHost bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		switch {
		case !anyHost && !monitor.IsLoopbackHost((&url.URL{Host: request.Host}).Hostname()):
			writeError(w, newError(CodeForbidden, "this server answers only as localhost; to use another name, start it with --allow-remote"))
		case !sameOrigin(request):
			writeError(w, newError(CodeForbidden, "this server does not answer the pages of other sites"))
		default:
			next.ServeHTTP(w, request)
		}
	})
}

func sameOrigin(request *http.Request) bool {
	header := request.Header.Get("Origin")
	origin, err := url.Parse(header)
	return header == "" || err == nil && origin.Host == request.Host
}
