package hotloop

import (
	"fmt"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

// meaninglessWrites need no further proof.
type meaninglessWrites struct{}

// isHeartbeat takes a write that changed nothing for one only where any write to the object is.
func isHeartbeat(known *catalogue.Catalogue, object record.Ref, p pattern) bool {
	if p.Class == record.ClassNoOp {
		return known.Heartbeat(object, []string{""})
	}
	return known.Heartbeat(object, p.Paths)
}

func meaninglessChange(p pattern) (change, remedy string) {
	paths := wording.List(p.Paths)
	switch p.Class {
	case record.ClassNoOp:
		return "nothing", "compare with what it has read, and write only when that differs"
	case record.ClassOrder:
		return "only the order of " + paths, "sort " + paths + " before it compares and writes"
	}
	return "only the time in " + paths, "compare without " + paths + ", and write only when something else has changed"
}

func (meaninglessWrites) tell(t *telling) {
	s, onset := t.subject, t.runs[0]
	writer := writerName(s.Actors[0])
	change, remedy := meaninglessChange(s.pattern)
	t.Cause = string(s.Class)
	t.Summary = fmt.Sprintf("%s %s rewritten %s by %s, changing %s: %s.",
		s.Ref, t.tense("is being", "was"), perSecond(s.rate()), writer, change, s.extent())
	change, _ = meaninglessChange(onset.pattern)
	t.observed(onset.first, onset.Key, onset.firstVersion,
		fmt.Sprintf("the loop's first recorded write: %s changes %s of %s", writerName(onset.Actors[0]), change, onset.Ref))
	t.latest()
	t.NextSteps = append(t.NextSteps, fmt.Sprintf("Have %s %s.", addressee(s.Actors[0]), remedy))
	if s.Class == record.ClassNoOp {
		t.Summary += " The API server stores none of them, so only its audit log shows this."
	}
	t.unnamedWriter(s.Actors...)
}
