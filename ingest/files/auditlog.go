package files

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/fleetline/fleetline/ingest/archive"
	"github.com/fleetline/fleetline/ingest/audit"
	"github.com/fleetline/fleetline/ingest/document"
	"github.com/fleetline/fleetline/ingest/redact"
	"github.com/fleetline/fleetline/schema/record"
)

func (r *reader) auditLog(file archive.File, doc document.Document, rest next) error {
	cluster, fault := r.clusterOfStream(file)
	if fault != nil {
		return fault
	}
	r.noteCluster(cluster)
	log := audit.NewLog(redact.New(r.HashKey, cluster))
	for ; fault == nil; doc, fault = rest() {
		entry, err := audit.Parse(doc.Text)
		if err != nil {
			fault = doc.Fault(err)
			break
		}
		r.countEntry(entry)
		records, skipped, err := log.Take(entry)
		if err != nil {
			fault = doc.Fault(err)
			break
		}
		if skipped != audit.Kept {
			r.skip("audit entry", string(skipped), "", 1)
		}
		if err := r.emit(cluster, records); err != nil {
			return err
		}
	}
	// Only a file that was read to its end vouches for the time after it. One in a folder may have been rotated long before.
	var until time.Time
	if errors.Is(fault, io.EOF) {
		if fault = nil; !file.Packed && !r.OneOfMany {
			until = r.At
		}
	}
	renewals, err := log.LastRenewals()
	for some := range slices.Chunk(renewals.Changes, 500) {
		err = cmp.Or(err, r.emit(cluster, record.Batch{Changes: some}))
	}
	return cmp.Or(err, r.emit(cluster, record.Batch{Coverage: log.Coverage(until)}), fault)
}
