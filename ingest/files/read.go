// Package files turns files into records, telling the format from the content.
package files

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fleetline/fleetline/ingest/tree"
	"github.com/fleetline/fleetline/schema/record"
)

// Options says what a file does not say of itself.
type Options struct {
	// Cluster is needed for a watch stream. It renames an export of one cluster.
	Cluster string
	// At is when the input was taken, if that is later than its last record.
	At      time.Time
	HashKey []byte
}

func (o Options) check() error {
	if err := record.CheckTime(o.At); err != nil && !o.At.IsZero() {
		return fmt.Errorf("--at: %w", err)
	}
	if o.Cluster == "" {
		return nil
	}
	return record.CheckClusterName(o.Cluster)
}

// Emit takes one cluster's records.
type Emit func(cluster string, records record.Batch) error

// Summary counts what was read.
type Summary struct {
	Format          string
	Clusters        []string
	Changes, Events int
	Since, Until    time.Time
}

func (s *Summary) count(records record.Batch) {
	s.Changes += len(records.Changes)
	s.Events += len(records.Events)
	for _, span := range records.Coverage {
		if s.Since.IsZero() || span.Since.Before(s.Since) {
			s.Since = span.Since
		}
		if span.Until.After(s.Until) {
			s.Until = span.Until
		}
	}
}

// ErrNeedsCluster means that the file does not name its cluster.
var ErrNeedsCluster = errors.New("a watch stream does not say which cluster it is from; name it with --cluster")

const formats = `import reads Fleetline exports, and watch streams of {"observedAt", "type", "object"} documents, plain or gzip`

// Read emits a file's records. It stops at the first document that it cannot
// use, since the ones after might mislead without it. What came before is
// emitted and counted, and reading the file again doubles nothing.
func Read(input io.Reader, options Options, emit Emit) (Summary, error) {
	var summary Summary
	if err := options.check(); err != nil {
		return summary, err
	}
	documents, err := openDocuments(input)
	if err != nil {
		return summary, err
	}
	first, err := documents.next()
	if errors.Is(err, io.EOF) {
		return summary, errors.New("the file is empty; " + formats)
	}
	if err != nil {
		return summary, fmt.Errorf("%w; %s", err, formats)
	}
	counting := func(cluster string, records record.Batch) error {
		if records.Len() == 0 {
			return nil
		}
		summary.count(records)
		return emit(cluster, records)
	}
	switch opening, _ := tree.Decode(first.text); {
	case opening["fleetline"] != nil:
		summary.Format = "export"
		summary.Clusters, err = readExports(first, documents, options, counting)
	case opening["type"] != nil && opening["object"] != nil:
		summary.Format, summary.Clusters = "watch stream", []string{options.Cluster}
		err = readWatchStream(first, documents, options, counting)
	default:
		err = first.fault(errors.New("this JSON is in no format that Fleetline knows; " + formats))
	}
	return summary, err
}
