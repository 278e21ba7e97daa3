package analyser

import (
	"cmp"
	"time"

	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/finding/conclusion"
	"github.com/fleetline/fleetline/schema/record"
)

var never = record.MaxTime

// revisit asks for a subject to be judged again although no record of it arrives.
type revisit struct {
	Topic       string     `json:"topic"`
	Subject     record.Ref `json:"subject"`
	Due         time.Time  `json:"start"`
	UnsureUntil time.Time  `json:"end,omitzero"`
}

type interest struct {
	Topic   string          `json:"topic"`
	Subject record.Ref      `json:"subject"`
	In      evidence.Target `json:"in"`
	Until   time.Time       `json:"end"`
}

// judge replaces what a detector has concluded of some subjects.
func judge(q *evidence.Reader, detector evidence.Detector, subjects []record.Key) error {
	verdicts, err := detector.Judge(q, subjects)
	if err = cmp.Or(err, q.Err()); err != nil {
		return err
	}
	topic, findings, interests, revisits := detector.Topic(), conclusion.Set{}, conclusion.Set{}, conclusion.Set{}
	open := func(subject record.Key) conclusion.Scope {
		scope := conclusion.ScopeOf(subject)
		scope.Name = topic + scope.Name
		findings.Open(scope)
		interests.Open(scope)
		revisits.Open(scope)
		return scope
	}
	for _, subject := range subjects {
		open(subject)
	}
	for subject, v := range verdicts {
		scope := open(subject)
		for _, f := range v.Findings {
			findings.Add(scope, f.ID, f.Stored())
		}
		for in, until := range v.Interests {
			interests.Add(scope, in.Key(), interest{topic, subject.Ref, in, until.UTC()})
		}
		// A subject with findings is listed too, so that new rules can withdraw them.
		if len(v.Findings) > 0 || !v.Due.IsZero() || !v.UnsureUntil.IsZero() {
			revisits.Add(scope, "", revisit{topic, subject.Ref, cmp.Or(v.Due, never), v.UnsureUntil})
		}
	}
	// A pass that fails between these is run again whole.
	replace(q, conclusion.Findings, findings)
	replace(q, conclusion.Interests, interests)
	replace(q, conclusion.Revisits, revisits)
	return q.Err()
}

func replace(q *evidence.Reader, table conclusion.Table, set conclusion.Set) {
	q.Try(func() error { return conclusion.Replace(q.Ctx, q.DB, table, set, conclusion.Keys{}) })
}
