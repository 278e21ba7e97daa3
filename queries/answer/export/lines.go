package export

import (
	"encoding/json"
	"io"

	"github.com/fleetline/fleetline/schema/record"
)

// A line is this long at most, unless it holds a single record. Import takes 16 MiB.
const lineBytes = 1 << 20

// lines gathers records into the lines of an export. It writes nothing until it has a record.
type lines struct {
	encoder  *json.Encoder
	clusters []string
	version  int

	line          record.ExportLine
	size, written int
}

func newLines(w io.Writer, clusters []string) *lines {
	return &lines{encoder: json.NewEncoder(w), clusters: clusters, version: record.ExportVersion}
}

func (l *lines) add(cluster string, records record.Batch) error {
	// An import stops at a record that it cannot use, so the fault is better told now.
	if err := records.Validate(); err != nil {
		return err
	}
	encoded, err := json.Marshal(records)
	if err != nil {
		return err
	}
	if cluster != l.line.Cluster || l.size+len(encoded) > lineBytes {
		if err := l.flush(); err != nil {
			return err
		}
	}
	l.line.Cluster, l.size = cluster, l.size+len(encoded)
	l.line.Append(records)
	return nil
}

func (l *lines) flush() error {
	if l.line.Len() == 0 {
		return nil
	}
	if l.written == 0 {
		if err := l.encoder.Encode(record.ExportHeader{
			Fleetline: record.ExportMark, Version: l.version, Clusters: l.clusters,
		}); err != nil {
			return err
		}
	}
	line := l.line
	l.line, l.size, l.written = record.ExportLine{}, 0, l.written+line.Len()
	return l.encoder.Encode(line)
}

func (l *lines) end() error {
	if err := l.flush(); err != nil {
		return err
	}
	return l.encoder.Encode(record.ExportLine{End: &record.ExportEnd{Records: l.written}})
}
