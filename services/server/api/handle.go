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
type endpoint func(*call) error

func (s *server) handle(timeout time.Duration, answer endpoint) http.HandlerFunc {
	return func(plain http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), timeout)
		defer cancel()
		// A client that stops reading must not keep the request for ever.
		_ = http.NewResponseController(plain).SetWriteDeadline(time.Now().Add(timeout + time.Minute))
		w := middleware.NewWrapResponseWriter(plain, request.ProtoMajor)

		err := s.attempt(answer, newCall(w, request.WithContext(ctx)))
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

func (s *server) attempt(answer endpoint, c *call) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error().Bytes("stack", debug.Stack()).Msg("a request panicked")
			err = fmt.Errorf("a bug in Fleetline: %v", cause)
		}
	}()
	if err := s.Pipeline.Migrated(); err != nil {
		return newError(CodeUnavailable, "%s", err)
	}
	return answer(c)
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

func (c *call) readBody(limit int64) ([]byte, error) {
	control := http.NewResponseController(c.w)
	_ = control.SetReadDeadline(time.Now().Add(RequestTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(c.w, c.Body, limit))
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

// reply takes a query's results, and writes the first unless the second is an error.
func (c *call) reply(value any, err error) error {
	if err != nil {
		return err
	}
	return writeJSON(c.w, http.StatusOK, value)
}

// writePage links to the next page, if there is one.
func writePage[T any](c *call, items []T, next string) error {
	if next != "" {
		query := c.URL.Query()
		query.Set("cursor", next)
		// RequestURI still has the base path, and is empty for a call within the process.
		path, _, _ := strings.Cut(cmp.Or(c.RequestURI, c.URL.Path), "?")
		c.w.Header().Set("Link", fmt.Sprintf(`<%s?%s>; rel="next"`, path, query.Encode()))
	}
	return writeJSON(c.w, http.StatusOK, append([]T{}, items...))
}
