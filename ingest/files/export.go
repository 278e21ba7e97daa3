package files

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/fleetline/fleetline/schema/record"
)

// A span names every kind, so a cluster's whole history could outgrow a batch.
const spansAtOnce = 100

// readExports reads an export, or several joined with cat, and returns the names under which their clusters were emitted.
func readExports(opening document, rest *documents, options Options, emit Emit) ([]string, error) {
	var emitted []string
	var renamed string
	for {
		header, err := readHeader(opening)
		if err != nil {
			return emitted, err
		}
		names := header.Clusters
		if len(names) == 1 && options.Cluster != "" {
			if renamed = cmp.Or(renamed, names[0]); renamed != names[0] {
				return emitted, opening.fault(fmt.Errorf("--cluster would merge the exports of %q and %q; leave it out", renamed, names[0]))
			}
			names = []string{options.Cluster}
		}
		for _, name := range names {
			if !slices.Contains(emitted, name) {
				emitted = append(emitted, name)
			}
		}
		if err := readLines(opening, rest, header, names, emit); err != nil {
			return emitted, err
		}
		if opening, err = rest.next(); errors.Is(err, io.EOF) {
			return emitted, nil
		} else if err != nil {
			return emitted, err
		}
	}
}

func readHeader(opening document) (header record.ExportHeader, err error) {
	if err := json.Unmarshal(opening.text, &header); err != nil || header.Fleetline != record.ExportMark {
		return header, opening.fault(errors.New("this is not the first line of a Fleetline export"))
	}
	if header.Version != record.ExportVersion {
		return header, opening.fault(fmt.Errorf("the export has format %d and this Fleetline reads %d; upgrade Fleetline", header.Version, record.ExportVersion))
	}
	for _, cluster := range header.Clusters {
		if err := record.CheckClusterName(cluster); err != nil {
			return header, opening.fault(err)
		}
	}
	return header, nil
}

// readLines emits one export's records, those of the header's clusters under names.
func readLines(doc document, rest *documents, header record.ExportHeader, names []string, emit Emit) error {
	// Coverage is held back until the count shows that no line is missing.
	coverage := make([][]record.Coverage, len(names))
	for records := 0; ; {
		next, err := rest.next()
		if errors.Is(err, io.EOF) {
			return doc.fault(errors.New("the export is cut short after this line"))
		} else if err != nil {
			return err
		}
		doc = next
		var line record.ExportLine
		if err := json.Unmarshal(doc.text, &line); err != nil {
			return doc.fault(fmt.Errorf("this is not a line of an export (%w)", err))
		}
		if line.End != nil {
			if line.End.Records != records {
				return doc.fault(fmt.Errorf("the export should have %d records and has %d", line.End.Records, records))
			}
			break
		}
		index := slices.Index(header.Clusters, line.Cluster)
		if index < 0 {
			return doc.fault(fmt.Errorf("the cluster %q is not in the export's first line", line.Cluster))
		}
		if err := line.Validate(); err != nil {
			return doc.fault(err)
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
