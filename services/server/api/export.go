package api

import (
	"github.com/fleetline/fleetline/queries/answer/export"
	"github.com/fleetline/fleetline/queries/finding"
)

// ExportType is the media type of an export.
const ExportType = "application/x-ndjson"

func (s *server) export(c *call) error {
	id, selection := c.text("finding"), export.Selection{Cluster: c.text("cluster")}
	selection.Since, selection.Until = c.timeRange()
	if err := c.check(); err != nil {
		return err
	}
	if id != "" {
		found, err := finding.Get(c.Context(), s.Store, id)
		if err != nil {
			return err
		}
		// Whole histories, since a finding can rest on what came before its start, such as who added a finalizer.
		if selection.Objects, err = export.EvidenceOf(c.Context(), s.Store, found); err != nil {
			return err
		}
	}
	c.w.Header().Set("Content-Type", ExportType)
	_, err := export.Write(c.Context(), s.Store, c.w, selection)
	return err
}
