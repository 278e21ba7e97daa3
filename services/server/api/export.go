package api

import (
	"net/http"

	"github.com/fleetline/fleetline/queries/answer/export"
	"github.com/fleetline/fleetline/queries/finding"
)

// ExportType is the media type of an export.
const ExportType = "application/x-ndjson"

func (s *server) export(w http.ResponseWriter, request *http.Request) error {
	p := paramsOf(request)
	id, selection := p.text("finding"), export.Selection{Cluster: p.text("cluster")}
	selection.Since, selection.Until = p.timeRange()
	if err := p.check(); err != nil {
		return err
	}
	if id != "" {
		found, err := finding.Get(request.Context(), s.Store, id)
		if err != nil {
			return err
		}
		// Whole histories, since a finding can rest on what came before its start, such as who added a finalizer.
		if selection.Objects, err = export.EvidenceOf(request.Context(), s.Store, found); err != nil {
			return err
		}
	}
	w.Header().Set("Content-Type", ExportType)
	_, err := export.Write(request.Context(), s.Store, w, selection)
	return err
}
