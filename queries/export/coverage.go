package export

import (
	"context"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
)

// readCoverage returns each cluster's spans, cut down to what the export can vouch for.
func (e *exporter) readCoverage(ctx context.Context) (map[string][]record.Coverage, error) {
	fleet, err := coverage.Load(ctx, e.db, e.namedClusters()...)
	spans := map[string][]record.Coverage{}
	for name, cluster := range fleet {
		for _, span := range cluster.Spans {
			if span.Since, span.Until = e.clip(span.Since, span.Until); !span.Until.Before(span.Since) {
				span.Source, span.Excerpt = span.Source+e.sourceSuffix, span.Excerpt || e.excerpt()
				spans[name] = append(spans[name], span)
			}
		}
	}
	return spans, err
}

func (e *exporter) writeCoverage(spans map[string][]record.Coverage) error {
	for _, cluster := range e.summary.Clusters {
		for _, span := range spans[cluster] {
			if e.summary.Since.IsZero() || span.Since.Before(e.summary.Since) {
				e.summary.Since = span.Since
			}
			e.summary.Until = coverage.Later(e.summary.Until, span.Until)
			if err := e.out.add(cluster, record.Batch{Coverage: []record.Coverage{span}}); err != nil {
				return err
			}
		}
	}
	return nil
}
