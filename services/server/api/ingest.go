package api

import (
	"net/http"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// Accepted answers /ingest.
type Accepted struct {
	Records int `json:"records"`
}

// Totals answers /sync. It counts over the whole store.
type Totals struct {
	Findings    uint64 `json:"findings"`
	Quarantined uint64 `json:"quarantined"`
}

func (s *server) ingest(w http.ResponseWriter, request *http.Request) error {
	if v := callerOf(request); v.readOnly {
		return newError(CodeForbidden, "%s may read but not add records; the server's --importers names those who may", v.Name)
	}
	p := paramsOf(request)
	cluster := p.text("cluster")
	if err := record.CheckClusterName(cluster); err != nil {
		p.refuse("%s", err)
	}
	if err := p.check(); err != nil {
		return err
	}
	body, err := readBody(w, request, stream.MaxBatchBytes)
	if err != nil {
		return err
	}
	batch, err := stream.Decode(body)
	if err != nil {
		return newError(CodeBadRequest, "%s", err)
	}
	if err := s.Pipeline.Forward(request.Context(), cluster, batch, body); err != nil {
		return err
	}
	if v := callerOf(request); v.Via != "" {
		s.Log.Info().Str("user", v.Name).Str("cluster", cluster).Int("records", batch.Len()).Msg("imported")
	}
	return writeJSON(w, http.StatusAccepted, Accepted{Records: batch.Len()})
}

func (s *server) sync(w http.ResponseWriter, request *http.Request) error {
	if err := paramsOf(request).check(); err != nil {
		return err
	}
	if err := s.Pipeline.CatchUp(request.Context()); err != nil {
		return err
	}
	const count = "SELECT (SELECT count() FROM findings), (SELECT count() FROM quarantine)"
	totals, err := store.Select(request.Context(), s.Store, count, nil, func(t *Totals) []any { return []any{&t.Findings, &t.Quarantined} })
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, totals[0])
}
