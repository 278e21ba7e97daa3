package basis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/schema/record"
)

var plurals = map[string]string{
	finding.Stall: "stalls", finding.Race: "races", finding.HotLoop: "hot loops",
	finding.Silence: "silences", finding.Drift: "drift", finding.Prune: "prunes",
}

func during(i coverage.Interval) string {
	if wording.Time(i.Since) == wording.Time(i.Until) {
		return "at " + wording.Time(i.Since)
	}
	return "from " + wording.Time(i.Since) + " to " + wording.Time(i.Until)
}

// covered is for a question of which some was.
func (r *reading) covered() []string {
	heard := r.heard(r.answers)
	var extent coverage.Interval
	for _, c := range heard {
		for _, part := range c.within(r.bounds, r.answers) {
			extent = extent.Stretch(part.Since).Stretch(part.Until)
		}
	}
	what := wording.List(names(heard))
	if len(r.Kinds) > 0 {
		what = wording.List(r.Kinds) + " on " + what
	}
	sentences := []string{fmt.Sprintf("This covers %s %s.", what, during(extent))}
	if rest := without(r.chosen, heard); len(rest) > 0 {
		sentences = append(sentences, fmt.Sprintf("It does not cover %s, where no records could show this.", wording.List(names(rest))))
	}
	sentences = append(sentences, r.gaps(heard), r.unwatchedSentence(heard, ""))
	sentences = append(sentences, r.weakRecords(heard)...)
	return slices.DeleteFunc(append(sentences, r.unseenTypes()), func(sentence string) bool { return sentence == "" })
}

func without(clusters, others []*cluster) []*cluster {
	drop := map[*cluster]bool{}
	for _, c := range others {
		drop[c] = true
	}
	return slices.DeleteFunc(slices.Clone(clusters), func(c *cluster) bool { return drop[c] })
}

// gaps leaves the time after a cluster's last record to age.
func (r *reading) gaps(heard []*cluster) string {
	var (
		count   int
		total   time.Duration
		longest coverage.Interval
		where   string
	)
	for _, c := range heard {
		parts := c.within(r.bounds, func(s stretch) bool { return r.answers(s) && s.Duration() > 0 })
		if len(parts) == 0 {
			continue
		}
		first := slices.MinFunc(parts, func(a, b coverage.Interval) int { return a.Since.Compare(b.Since) })
		asked := coverage.Interval{Since: cmp.Or(r.Window.Since, first.Since), Until: record.Earlier(r.bounds.Until, c.until(anyStretch))}
		for _, gap := range asked.Less(parts...) {
			if count, total = count+1, total+gap.Duration(); gap.Duration() > longest.Duration() {
				longest, where = gap, c.name
			}
		}
	}
	switch count {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("It has a gap of %s on %s, %s.", wording.Duration(total), where, during(longest))
	}
	return fmt.Sprintf("It has %d gaps, of %s together. The longest is on %s, %s.", count, wording.Duration(total), where, during(longest))
}

// unwatchedKinds share a reason.
type unwatchedKinds struct {
	reason          string
	kinds, clusters []string
}

// unwatched keeps to the question's kinds, if it has any. The reason with the most kinds comes first.
func (r *reading) unwatched(clusters []*cluster) (groups []unwatchedKinds) {
	kinds, where := map[string]map[string]bool{}, map[string][]string{}
	for _, c := range clusters {
		for kind, reason := range c.unwatched {
			if len(r.Kinds) > 0 && !r.asksAbout(kind) {
				continue
			}
			if kinds[reason] == nil {
				kinds[reason] = map[string]bool{}
			}
			if kinds[reason][kind] = true; len(where[reason]) == 0 || where[reason][len(where[reason])-1] != c.name {
				where[reason] = append(where[reason], c.name)
			}
		}
	}
	for reason := range kinds {
		groups = append(groups, unwatchedKinds{reason, slices.Sorted(maps.Keys(kinds[reason])), where[reason]})
	}
	slices.SortFunc(groups, func(a, b unwatchedKinds) int {
		return cmp.Or(len(b.kinds)-len(a.kinds), cmp.Compare(a.reason, b.reason))
	})
	return groups
}

func (r *reading) asksAbout(groupKind string) bool {
	kind, group, _ := strings.Cut(groupKind, ".")
	return slices.ContainsFunc(r.Kinds, func(asked string) bool {
		if !r.ExactKinds {
			return strings.EqualFold(asked, kind)
		}
		// An API that is down is unwatched as *.group.
		_, askedGroup, _ := strings.Cut(asked, ".")
		return asked == groupKind || kind == "*" && group == askedGroup
	})
}

func (r *reading) unwatchedSentence(clusters []*cluster, lead string) string {
	const mostReasons = 3
	groups := r.unwatched(clusters)
	if len(groups) == 0 {
		return ""
	}
	var clauses []string
	for _, g := range groups[:min(len(groups), mostReasons)] {
		clauses = append(clauses, fmt.Sprintf("%s on %s (%s)", wording.List(g.kinds), wording.List(g.clusters), g.reason))
	}
	if len(groups) > mostReasons {
		clauses = append(clauses, "and others, which the view coverage lists")
	}
	return lead + "Not watched: " + strings.Join(clauses, "; ") + "."
}

// weakRecords names the clusters of which no whole recording covers the question.
func (r *reading) weakRecords(heard []*cluster) (sentences []string) {
	for _, origin := range []struct {
		fits func(stretch) bool
		form string
	}{
		{func(s stretch) bool { return s.origin == fromWatch && !s.partial }, ""},
		{func(s stretch) bool { return s.origin == fromWatch }, "Of %s there are only the objects of an exported finding."},
		{func(s stretch) bool { return s.origin == fromAudit }, "Of %s there is an audit log, which shows only what its policy kept."},
		{func(s stretch) bool { return s.origin == fromDump }, "Of %s there are only dumps, which show some objects at one instant."},
		{anyStretch, "Of %s there are only Events, which show only what controllers reported."},
	} {
		rest := slices.DeleteFunc(slices.Clone(heard), func(c *cluster) bool {
			return len(c.within(r.bounds, func(s stretch) bool { return r.answers(s) && origin.fits(s) })) > 0
		})
		if some := without(heard, rest); len(some) > 0 && origin.form != "" {
			sentences = append(sentences, fmt.Sprintf(origin.form, wording.List(names(some))))
		}
		heard = rest
	}
	return sentences
}

// unseenTypes says which findings could not have come up.
func (r *reading) unseenTypes() string {
	if r.Type == finding.Drift || r.Type == finding.Prune {
		return "Such a finding is listed under the hub, and most need the managed cluster to be recorded too."
	}
	var unseen []string
	for _, findingType := range finding.Types {
		if r.Type == "" && !r.Changes && !r.ExactKinds && len(r.heard(func(s stretch) bool { return s.shows(findingType) })) == 0 {
			unseen = append(unseen, plurals[findingType])
		}
	}
	if len(unseen) == 0 {
		return ""
	}
	return "These records cannot show " + strings.Replace(wording.List(unseen), " and ", " or ", 1) + "."
}
