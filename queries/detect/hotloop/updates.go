package hotloop

import (
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// sample counts an object's updates in the part of a range in which it existed. It leaves out the range's first instant.
type sample struct {
	life *lifecycle.Life
	coverage.Interval
	gaps            []coverage.Interval
	updates, toSpec uint64
	// withNoOps counts the writes that changed nothing too.
	withNoOps bool
}

func newSample(life *lifecycle.Life, within coverage.Interval) *sample {
	if within.Since = record.Later(within.Since, life.Born.Latest); life.Gone != nil {
		within.Until = record.Earlier(within.Until, life.Gone.Latest)
	}
	return &sample{life: life, Interval: within, gaps: life.Coverage.GapsOf(life.Sources, life.GroupKind(), within.Since, within.Until)}
}

func (s *sample) watched() time.Duration { return s.Duration() - coverage.Total(s.gaps) }

func (s *sample) rate() float64 { return float64(s.updates) / max(s.watched(), time.Second).Seconds() }

func (s *sample) figures() *finding.Rate {
	return &finding.Rate{Writes: s.updates, Seconds: s.watched().Seconds(), WritesPerSecond: rounded(s.rate())}
}

func (j *judge) count(samples []*sample) {
	var ranges [][]any
	for i, s := range samples {
		for hour := s.Since.Truncate(time.Hour); !hour.After(s.Until); hour = hour.Add(time.Hour) {
			ranges = append(ranges, []any{
				i, s.life.Cluster, s.life.Kind, s.life.Group, s.life.UID, hour.Unix(), s.Since.UnixMicro(), s.Until.UnixMicro(),
			})
		}
	}
	var number uint32
	var updates, noOps, toSpec uint64
	j.Scan(sqlFile("updates.sql"), store.Params{"ranges": store.Rows(ranges)}, []any{&number, &updates, &noOps, &toSpec}, func() {
		if samples[number].withNoOps {
			updates += noOps
		}
		samples[number].updates += updates
		samples[number].toSpec += toSpec
	})
}
