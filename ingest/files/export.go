package files

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/fleetline/fleetline/ingest/files/document"
	"github.com/fleetline/fleetline/schema/record"
)

// A span names every kind, so a cluster's whole history could outgrow a batch.
const spansAtOnce = 100

// exports reads an export, or several joined with cat.
func (r *reader) exports(opening document.Document, rest next) error {
	var renamed string
	for {
		header, err := readHeader(opening)
		if err != nil {
			return err
		}
		names := header.Clusters
		if len(names) == 1 && r.Cluster != "" {
			if renamed = cmp.Or(renamed, names[0]); renamed != names[0] {
				return opening.Fault(fmt.Errorf("--cluster would merge the exports of %q and %q; leave it out", renamed, names[0]))
			}
			names = []string{r.Cluster}
		}
		for _, name := range names {
			r.noteCluster(name)
		}
		if err := r.export(opening, rest, header, names); err != nil {
			return err
		}
		if opening, err = rest(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (r *reader) export(opening document.Document, rest next, header record.ExportHeader, names []string) error {
	redactors := map[string]*exportRedactor{}
	err := readLines(opening, rest, header, names, func(cluster string, records record.Batch) (err error) {
		if r.Events += len(records.Events); r.RedactExports {
			if redactors[cluster] == nil {
				redactors[cluster] = newExportRedactor(r.redactor(cluster))
			}
			if records, err = redactors[cluster].batch(records); err != nil {
				return err
			}
		}
		return r.emit(cluster, records)
	})
	for cluster, redactor := range redactors {
		err = cmp.Or(err, r.emit(cluster, record.Batch{Changes: redactor.rest()}))
	}
	return err
}

func readHeader(opening document.Document) (header record.ExportHeader, err error) {
	if err := json.Unmarshal(opening.Text, &header); err != nil || header.Fleetline != record.ExportMark {
		return header, opening.Fault(errors.New("this is not the first line of a Fleetline export"))
	}
	if header.Version != record.ExportVersion && header.Version != record.ExportVersionWithRequests {
		return header, opening.Fault(fmt.Errorf("the export has format %d and this Fleetline reads up to %d; upgrade Fleetline",
			header.Version, record.ExportVersionWithRequests))
	}
	for _, cluster := range header.Clusters {
		if err := record.CheckClusterName(cluster); err != nil {
			return header, opening.Fault(err)
		}
	}
	return header, nil
}

// readLines emits one export's records, those of the header's clusters under names.
func readLines(doc document.Document, rest next, header record.ExportHeader, names []string, emit Emit) error {
	// Coverage is held back until the count shows that no line is missing.
	coverage := make([][]record.Coverage, len(names))
	for records := 0; ; {
		following, err := rest()
		if errors.Is(err, io.EOF) {
			return doc.Fault(errors.New("the export is cut short after this line"))
		} else if err != nil {
			return err
		}
		doc = following
		var line record.ExportLine
		if err := json.Unmarshal(doc.Text, &line); err != nil {
			return doc.Fault(fmt.Errorf("this is not a line of an export (%w)", err))
		}
		if line.End != nil {
			if line.End.Records != records {
				return doc.Fault(fmt.Errorf("the export should have %d records and has %d", line.End.Records, records))
			}
			break
		}
		index := slices.Index(header.Clusters, line.Cluster)
		if index < 0 {
			return doc.Fault(fmt.Errorf("the cluster %q is not in the export's first line", line.Cluster))
		}
		if err := line.Validate(); err != nil {
			return doc.Fault(err)
		}
		records += line.Len()
		coverage[index], line.Coverage = append(coverage[index], line.Coverage...), nil
		if err := emit(names[index], line.Batch); err != nil {
			return err
		}
	}
	for index, spans := range coverage {
		for some := range slices.Chunk(spans, spansAtOnce) {
			if err := emit(names[index], record.Batch{Coverage: some}); err != nil {
				return err
			}
		}
	}
	return nil
}
