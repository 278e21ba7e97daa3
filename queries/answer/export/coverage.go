package export

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
)

// readCoverage returns each cluster's spans, cut down to what the export can vouch for.
func (e *exporter) readCoverage(ctx context.Context) (map[string][]record.Coverage, error) {
	fleet, err := coverage.Load(ctx, e.db, e.namedClusters()...)
	if err != nil {
		return nil, err
	}
	expiry, err := coverage.Expired(ctx, e.db, slices.Collect(maps.Keys(fleet))...)
	spans, absent := map[string][]record.Coverage{}, map[string][]record.Ref{}
	for _, object := range e.Objects {
		if object.UID == NoObject {
			absent[object.Cluster] = append(absent[object.Cluster], object.Ref)
		}
	}
	for name, cluster := range fleet {
		for _, span := range cluster.Spans {
			if span.Since, span.Until = e.clip(span.Since, span.Until); !span.Until.Before(span.Since) {
				span.Source += e.sourceSuffix
				for _, object := range absent[name] {
					if !span.Excerpt && span.Knows(object) {
						spans[name] = append(spans[name], unexpired(span.Knowing(object), name, expiry)...)
					}
				}
				span.Excerpt = span.Excerpt || e.excerpt()
				spans[name] = append(spans[name], unexpired(span, name, expiry)...)
			}
		}
	}
	return spans, err
}

// unexpired returns the parts of a span whose changes are still there to be exported.
func unexpired(span record.Coverage, cluster string, expiry coverage.Expiry) (parts []record.Coverage) {
	whole := coverage.Interval{Since: span.Since, Until: span.Until}
	if whole.Duration() == 0 && !expiry.Holds(cluster, span.Since) {
		return []record.Coverage{span}
	}
	for _, kept := range whole.Less(expiry[cluster]...) {
		part := span
		// A span is stored from its earliest start, so a later part needs a name of its own.
		if part.Since, part.Until = kept.Since, kept.Until; kept.Since.After(span.Since) {
			part.Span += kept.Since.Format("+2006-01-02")
		}
		parts = append(parts, part)
	}
	return parts
}

func (e *exporter) writeCoverage(spans map[string][]record.Coverage) error {
	for _, cluster := range e.summary.Clusters {
		for _, span := range spans[cluster] {
			e.summary.Since = record.Earlier(cmp.Or(e.summary.Since, span.Since), span.Since)
			e.summary.Until = record.Later(e.summary.Until, span.Until)
			if err := e.out.add(cluster, record.Batch{Coverage: []record.Coverage{span}}); err != nil {
				return err
			}
		}
	}
	return nil
}
