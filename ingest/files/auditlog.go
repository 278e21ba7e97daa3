package files

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/fleetline/fleetline/ingest/files/archive"
	"github.com/fleetline/fleetline/ingest/files/audit"
	"github.com/fleetline/fleetline/ingest/files/document"
	"github.com/fleetline/fleetline/schema/record"
)

// Entries are parsed this many bytes ahead, on another core.
const parseAheadBytes = 1 << 20

// parsed is some entries, and what ended them if anything did.
type parsed struct {
	entries []*audit.Entry
	err     error
}

func parseSome(rest next) (p parsed) {
	for size := 0; size < parseAheadBytes; {
		doc, err := rest()
		if err != nil {
			return parsed{p.entries, err}
		}
		entry, err := audit.Parse(doc.Text)
		if err != nil {
			return parsed{p.entries, doc.Fault(err)}
		}
		p.entries, size = append(p.entries, entry), size+len(doc.Text)
	}
	return p
}

func (r *reader) auditLog(file archive.File, first document.Document, rest next) error {
	cluster, err := r.clusterOfStream(file)
	if err != nil {
		return err
	}
	entry, err := audit.Parse(first.Text)
	if err != nil {
		return first.Fault(err)
	}
	r.noteCluster(cluster)
	log := audit.NewLog(r.redactor(cluster))
	var fault error
	for current := (parsed{entries: []*audit.Entry{entry}}); fault == nil; {
		following := make(chan parsed, 1)
		if fault = current.err; fault == nil {
			go func() { following <- parseSome(rest) }()
		} else {
			close(following)
		}
		err := r.takeEntries(cluster, log, current.entries)
		if current = <-following; err != nil {
			return err
		}
	}
	// Only a file that was read to its end vouches for the time after it. One of several may have been rotated long before.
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

func (r *reader) takeEntries(cluster string, log *audit.Log, entries []*audit.Entry) error {
	for _, entry := range entries {
		r.countEntry(entry)
		records, skipped, err := log.Take(entry)
		if skipped != audit.Kept {
			r.skip("audit entry", string(skipped), "", 1)
		}
		if err = cmp.Or(err, r.emit(cluster, records)); err != nil {
			return err
		}
	}
	return nil
}
