package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/fleetline/fleetline/schema/record"
)

// readExport returns the names under which the export's clusters were emitted.
func readExport(opening document, rest *documents, options Options, emit Emit) ([]string, error) {
	var header record.ExportHeader
	if err := json.Unmarshal(opening.text, &header); err != nil || header.Fleetline != record.ExportMark {
		return nil, opening.fault(errors.New("this is not the first line of a Fleetline export"))
	}
	if header.Version != record.ExportVersion {
		return nil, opening.fault(fmt.Errorf("the export has format %d and this Fleetline reads %d; upgrade Fleetline", header.Version, record.ExportVersion))
	}
	names := header.Clusters
	if len(names) == 1 && options.Cluster != "" {
		names = []string{options.Cluster}
	}

	// Coverage is held back until the count shows that no line is missing.
	coverage := make([]record.Batch, len(names))
	doc := opening
	for records := 0; ; {
		next, err := rest.next()
		if errors.Is(err, io.EOF) {
			return names, doc.fault(errors.New("the export is cut short after this line"))
		} else if err != nil {
			return names, err
		}
		doc = next
		var line record.ExportLine
		if err := json.Unmarshal(doc.text, &line); err != nil {
			return names, doc.fault(fmt.Errorf("this is not a line of an export (%w)", err))
		}
		if line.End != nil {
			if line.End.Records != records {
				return names, doc.fault(fmt.Errorf("the export should have %d records and has %d", line.End.Records, records))
			}
			break
		}
		index := slices.Index(header.Clusters, line.Cluster)
		if index < 0 {
			return names, doc.fault(fmt.Errorf("the cluster %q is not in the export's first line", line.Cluster))
		}
		if err := errors.Join(record.CheckClusterName(line.Cluster), line.Validate()); err != nil {
			return names, doc.fault(err)
		}
		records += line.Len()
		coverage[index].Coverage, line.Coverage = append(coverage[index].Coverage, line.Coverage...), nil
		if err := emit(names[index], line.Batch); err != nil {
			return names, err
		}
	}
	for index, spans := range coverage {
		if err := emit(names[index], spans); err != nil {
			return names, err
		}
	}
	switch extra, err := rest.next(); {
	case errors.Is(err, io.EOF):
		return names, nil
	case err != nil:
		return names, err
	default:
		// Exports joined with cat.
		more, err := readExport(extra, rest, options, emit)
		return append(names, more...), err
	}
}
