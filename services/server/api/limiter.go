package api

import (
	"net/http"
	"time"
)

// How many requests run at once. Users' SQL, exports and imports each have a limiter of their own, so none keeps `why` waiting.
const (
	MaxRequests     = 32
	MaxHeavyOfAKind = 4
	// So many more may wait for their turn, for so long.
	maxWaiting = 128
	turnWait   = 20 * time.Second
)

// limiter lets a few requests run, and a few more wait.
type limiter struct{ running, admitted chan struct{} }

func newLimiter(atOnce int) limiter {
	return limiter{make(chan struct{}, atOnce), make(chan struct{}, atOnce+maxWaiting)}
}

func (g limiter) around(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		select {
		case g.admitted <- struct{}{}:
			defer func() { <-g.admitted }()
		default:
			g.refuse(w)
			return
		}
		select {
		case g.running <- struct{}{}:
			defer func() { <-g.running }()
			next.ServeHTTP(w, request)
		case <-time.After(turnWait):
			g.refuse(w)
		case <-request.Context().Done():
		}
	})
}

func (g limiter) refuse(w http.ResponseWriter) {
	w.Header().Set("Retry-After", "5")
	writeError(w, newError(CodeBusy, "%d requests of this kind are running, which is the limit; try again in a moment", cap(g.running)))
}
