package repeat

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// same holds the records of one Event, at most one from each source.
type same struct{ records []*event }

// end orders Events for matching.
func (s *same) end() time.Time { return s.records[0].last.at }

func (s *same) takes(e *event) bool {
	if s.records[len(s.records)-1].source() == e.source() {
		return false
	}
	// Rows of two tables may show different occurrences of an Event whose whole time is known.
	if first := s.records[0]; first.showsFirst() {
		return first.mayBe(e)
	}
	return !slices.ContainsFunc(s.records, func(known *event) bool { return !known.mayBe(e) })
}

// match returns the Events that have several records. It takes one source at a time, the best informed first.
func match(events []*event) (repeated []*same) {
	bySource := map[string][]*event{}
	for _, e := range events {
		bySource[e.source()] = append(bySource[e.source()], e)
	}
	known := map[string][]*same{}
	for _, source := range slices.Sorted(maps.Keys(bySource)) {
		// Giving each record in turn the Event that ends first leaves the most for the later ones.
		slices.SortStableFunc(bySource[source], func(a, b *event) int { return a.last.at.Compare(b.last.at) })
		var added []*same
		for _, e := range bySource[source] {
			if s := find(known, e); s == nil {
				added = append(added, &same{[]*event{e}})
			} else if s.records = append(s.records, e); len(s.records) == 2 {
				repeated = append(repeated, s)
			}
		}
		changed := map[string]bool{}
		for _, s := range added {
			for _, key := range s.records[0].keys() {
				known[key], changed[key] = append(known[key], s), true
			}
		}
		for key := range changed {
			slices.SortStableFunc(known[key], func(a, b *same) int { return a.end().Compare(b.end()) })
		}
	}
	return repeated
}

func find(known map[string][]*same, e *event) *same {
	for _, key := range e.keys() {
		candidates := known[key]
		if key != e.Name {
			byEnd := func(s *same, at time.Time) int { return s.end().Compare(at) }
			from, _ := slices.BinarySearchFunc(candidates, e.first.earliest(), byEnd)
			candidates = candidates[from:]
		}
		if at := slices.IndexFunc(candidates, func(s *same) bool { return s.takes(e) }); at >= 0 {
			return candidates[at]
		}
	}
	return nil
}

// repetitions keeps the best dating of each occurrence, and of the records with the highest count the best dated.
func (s *same) repetitions() map[string]repetition {
	records := slices.SortedStableFunc(slices.Values(s.records), func(a, b *event) int { return cmp.Compare(a.last.slack, b.last.slack) })
	latest := slices.MaxFunc(records, func(a, b *event) int { return cmp.Compare(a.Count, b.Count) })
	repetitions := map[string]repetition{}
	var dated []occurrence
	for _, e := range records {
		r, others := repetition{Name: e.Regarding.Name, Superseded: e != latest}, dated
		for _, o := range e.occurrences {
			if slices.ContainsFunc(others, o.mayBe) {
				r.Times = append(r.Times, o.at.UnixMicro())
			} else {
				dated = append(dated, o)
			}
		}
		if r.Superseded || len(r.Times) > 0 {
			slices.Sort(r.Times)
			r.Times = slices.Compact(r.Times)
			repetitions[e.UID] = r
		}
	}
	return repetitions
}
