package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// endpoint writes its answer, or returns why it cannot.
type endpoint func(http.ResponseWriter, *http.Request) error

func (s *server) handle(timeout time.Duration, answer endpoint) http.HandlerFunc {
	return func(plain http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), timeout)
		defer cancel()
		// A client that stops reading must not keep the request for ever.
		_ = http.NewResponseController(plain).SetWriteDeadline(time.Now().Add(timeout + time.Minute))
		w := middleware.NewWrapResponseWriter(plain, request.ProtoMajor)

		err := s.attempt(answer, w, request.WithContext(ctx))
		if err == nil {
			return
		}
		failure := classify(err)
		if failure.Code == CodeInternal && request.Context().Err() == nil {
			s.Log.Error().Err(err).Str("path", request.URL.Path).Msg("a request failed")
		}
		if w.Status() != 0 {
			// Only a broken connection can tell the client that the answer is not whole.
			panic(http.ErrAbortHandler)
		}
		writeError(w, failure)
	}
}

func (s *server) attempt(answer endpoint, w http.ResponseWriter, request *http.Request) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error().Bytes("stack", debug.Stack()).Msg("a request panicked")
			err = fmt.Errorf("a bug in Fleetline: %v", cause)
		}
	}()
	if err := s.Pipeline.Migrated(); err != nil {
		return newError(CodeUnavailable, "%s", err)
	}
	return answer(w, request)
}

func newRequestMetric(registry prometheus.Registerer) *prometheus.HistogramVec {
	return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "fleetline_api_request_seconds", Help: "Time taken by API requests.",
		Buckets: []float64{.01, .05, .25, 1, 5, 30},
	}, []string{"route", "status"})
}

func (s *server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(plain http.ResponseWriter, request *http.Request) {
		w, began := middleware.NewWrapResponseWriter(plain, request.ProtoMajor), time.Now()
		next.ServeHTTP(w, request)
		route, status := chi.RouteContext(request.Context()).RoutePattern(), cmp.Or(w.Status(), http.StatusOK)
		s.requests.WithLabelValues(route, strconv.Itoa(status)).Observe(time.Since(began).Seconds())
		s.Log.Debug().Str("route", route).Int("status", status).Stringer("took", time.Since(began)).Msg("request")
	})
}

func readBody(w http.ResponseWriter, request *http.Request, limit int64) ([]byte, error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(RequestTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, limit))
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, newError(CodeTooLarge, "the request is longer than the limit of %d KiB", limit>>10)
	case err != nil:
		return nil, newError(CodeBadRequest, "cannot read the request: %s", err)
	}
	return body, nil
}

func writeJSON(w http.ResponseWriter, status int, value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, err := text.WriteTo(w)
	return err
}

// reply returns a function that takes a query's results, and writes the first unless the second is an error.
func reply(w http.ResponseWriter) func(any, error) error {
	return func(value any, err error) error {
		if err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, value)
	}
}

// writePage links to the next page, if there is one.
func writePage[T any](w http.ResponseWriter, request *http.Request, items []T, next string) error {
	if next != "" {
		query := request.URL.Query()
		query.Set("cursor", next)
		// RequestURI still has the base path, and is empty for a call within the process.
		path, _, _ := strings.Cut(cmp.Or(request.RequestURI, request.URL.Path), "?")
		w.Header().Set("Link", fmt.Sprintf(`<%s?%s>; rel="next"`, path, query.Encode()))
	}
	return writeJSON(w, http.StatusOK, append([]T{}, items...))
}
