package hotloop

import (
	"github.com/fleetline/fleetline/queries/inquiry"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// Study judges the loops of each kind on each cluster.
type Study struct{}

// Topic implements inquiry.Study.
func (Study) Topic() string { return "loops" }

// Subjects implements inquiry.Study.
func (Study) Subjects(q *inquiry.Inquiry, touches []store.Touch) (kinds []record.Key, _ error) {
	var writes []store.Touch
	for _, touch := range touches {
		if touch.Topic == store.TouchIdleWrites && !q.Catalogue.OnlyHeartbeats(touch.GroupKind()) {
			writes, kinds = append(writes, touch), append(kinds, touch.Key)
		}
	}
	return kinds, Update(q.Ctx, q.DB, writes, q.Rules)
}

// Judge implements inquiry.Study.
func (Study) Judge(q *inquiry.Inquiry, kinds []record.Key) (map[record.Key]*inquiry.Verdict, error) {
	loops, err := Findings(q.Ctx, q.DB, kinds)
	verdicts := map[record.Key]*inquiry.Verdict{}
	for kind := range loops {
		v := &inquiry.Verdict{}
		for _, loop := range loops[kind] {
			v.Findings = append(v.Findings, loop.Finding)
			if loop.End == nil {
				v.At(loop.EndsNotBefore)
			}
			v.Unsure(loop.UnsureUntil)
		}
		verdicts[kind] = v
	}
	return verdicts, err
}
