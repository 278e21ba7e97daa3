package lifecycle

import (
	"net/url"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetline/fleetline/schema/record"
)

// Unnamed stands for a finalizer that must have been there, and that no record names.
const Unnamed = "(name unknown)"

// A watch shows a write within this long of its request, the two clocks' difference included.
const requestLag = 2 * time.Second

// meets reports whether a request can have been the write of a moment.
func meets(r *record.Request, m When, lag time.Duration) bool {
	if m.Precision == record.Second {
		m.Latest = m.Latest.Add(time.Second)
	}
	return !r.Received.After(m.Latest.Add(lag)) && !r.Time.Before(m.Earliest.Add(-lag))
}

// join ties the requests under a name, and those to its collection, to the lives and versions that they made.
func join(lives []*Life, requests []record.Request) {
	taken := map[*record.Request]bool{}
	for _, l := range lives {
		var own []*record.Request
		for i := range requests {
			if r := &requests[i]; !taken[r] && l.mayBeAddressed(r) {
				own = append(own, r)
			}
		}
		if !l.Reported {
			l.standInForEnd(own)
			l.findRequester(own)
			l.findRemovers(own)
		}
		for _, r := range own {
			if !r.Accepted() && l.Requested != nil && r.Time.After(l.Requested.Earliest) {
				l.Refusals = append(l.Refusals, r)
			}
		}
		if l.AskedBy != nil && l.AskedBy.Name != "" {
			taken[l.AskedBy] = true
		}
	}
}

func (l *Life) memberOf(r *record.Request) int {
	return slices.IndexFunc(r.Members, func(m record.Member) bool { return m.UID == l.UID })
}

func (l *Life) mayBeAddressed(r *record.Request) bool {
	switch {
	case r.Name == "" && r.Effect != record.EffectUnknown:
		return l.memberOf(r) >= 0
	case r.UID != "" && !l.Reported:
		return r.UID == l.UID
	case r.Time.Before(l.Born.Earliest), l.Gone != nil && r.Received.After(l.Gone.Latest.Add(requestLag)):
		return false
	case r.Name != "":
		return true
	}
	query, _ := url.ParseQuery(r.Query) // The reader wrote it.
	byLabel, labelErr := labels.Parse(query.Get("labelSelector"))
	byField, fieldErr := fields.ParseSelector(query.Get("fieldSelector"))
	return labelErr == nil && fieldErr == nil && byLabel.Matches(labels.Set(l.Last().Labels)) &&
		byField.Matches(fields.Set{"metadata.name": l.Name, "metadata.namespace": l.Namespace})
}

// standInForEnd ends a life that only a request shows to have ended.
func (l *Life) standInForEnd(requests []*record.Request) {
	at := slices.IndexFunc(requests, func(r *record.Request) bool { return r.Effect == record.EffectDeleted && r.UID == l.UID })
	if at < 0 || l.Last().Deleted() {
		return
	}
	if l.WentAtOnce() {
		l.Requested = nil
	}
	last := Version{Change: l.Last().Change, When: exactly(requests[at].Time, "")}
	last.Op, last.Actor = record.OpDelete, ""
	l.Versions = append(l.Versions, last)
	l.end(last.When)
}

// findRequester takes the first request that asked the object to go, unless the deletion had begun before it.
func (l *Life) findRequester(requests []*record.Request) {
	var asking []*record.Request
	for _, r := range requests {
		if member := l.memberOf(r); member >= 0 {
			l.AskedBy = r
			l.standInForStart(r, r.Members[member].GraceSeconds)
			return
		}
		if l.Requested == nil || !r.Deletes() || !r.Accepted() {
			continue
		}
		// A Pod's deletionTimestamp moves, so its own time may be later than the request.
		if meets(r, *l.Requested, requestLag) ||
			r.Name != "" && l.Kind == "Pod" && l.Requested.Precision == record.Second && r.Time.Before(l.Requested.Earliest) {
			asking = append(asking, r)
		}
	}
	if l.Requested != nil && l.Requested.Precision == record.Exact {
		// A dry run may have come just before.
		for _, lag := range []time.Duration{receiptJitter, receiptJitter / 10} {
			asking = narrow(asking, func(r *record.Request) bool { return meets(r, *l.Requested, lag) })
		}
	}
	// Of two at once, either may have been the one.
	if len(asking) > 0 && !slices.ContainsFunc(asking, func(r *record.Request) bool {
		return r.User != asking[0].User && r.Received.Before(asking[0].Time)
	}) {
		l.AskedBy = asking[0]
	}
}

// narrow keeps the requests that fit, if any does.
func narrow(requests []*record.Request, fits func(*record.Request) bool) []*record.Request {
	if !slices.ContainsFunc(requests, fits) {
		return requests
	}
	return slices.DeleteFunc(slices.Clone(requests), func(r *record.Request) bool { return !fits(r) })
}

// standInForStart dates a deletion by its request, where the version that began it was not recorded.
func (l *Life) standInForStart(r *record.Request, graceSeconds int64) {
	if l.Requested != nil && l.Requested.Precision == record.Exact && (!l.OnlyAudited() || meets(r, *l.Requested, receiptJitter)) {
		return
	}
	l.Requested = new(exactly(r.Time, ""))
	l.KnownUntil = record.Later(l.KnownUntil, r.Time)
	at := slices.IndexFunc(l.Versions, func(v Version) bool { return v.Deleting() || v.Deleted() })
	if at < 0 {
		at = len(l.Versions)
	}
	if at == 0 || at < len(l.Versions) && l.Versions[at].ResourceVersion == r.ResourceVersion {
		return
	}
	marked := Version{Change: l.Versions[at-1].Change, When: *l.Requested}
	marked.Op, marked.ResourceVersion, marked.Source, marked.Actor = record.OpUpdate, "", "", ""
	marked.GraceSeconds, marked.DeletionTimestamp = graceSeconds, r.Time.Add(time.Duration(graceSeconds)*time.Second)
	l.Versions = slices.Insert(l.Versions, at, marked)
}

// findRemovers finds the request behind each version that began the deletion, lost a finalizer, or was the last.
func (l *Life) findRemovers(requests []*record.Request) {
	for i := range l.Versions {
		v := &l.Versions[i]
		switch {
		case l.AskedBy != nil && (v.Deleted() && l.WentAtOnce() ||
			!v.Deleted() && v.Deleting() && v.ResourceVersion == l.Requested.Version && v == l.FirstDeleting()):
			v.By = l.AskedBy
		case v.Deleted() && !l.WentAtOnce() || len(v.FinalizersRemoved) > 0 && !v.Deleted():
			v.By, v.ByTiming = v.writer(requests)
		}
	}
	if last := l.Last(); last.Deleted() && last == l.FirstDeleting() && len(last.Finalizers) == 0 && last.By != nil && !last.By.Deletes() {
		last.Finalizers, last.FinalizerManagers = []string{Unnamed}, []string{""}
	}
}

// writer goes by what a response shows, then by the version that an update was meant for, and last by time alone.
func (v *Version) writer(requests []*record.Request) (by *record.Request, byTiming bool) {
	var unsure []*record.Request
	for _, r := range requests {
		switch {
		case r.Effect == record.EffectDeleted && v.Deleted():
			return r, false
		case !meets(r, v.When, requestLag) || r.Name == "" || r.BaseVersion != "" && v.Previous != "" && r.BaseVersion != v.Previous:
		case r.Effect == record.EffectUpdated && r.ResourceVersion == v.ResourceVersion && !v.Deleted():
			return r, false
		case r.Effect == record.EffectUnknown && (r.ResourceVersion == "" || r.ResourceVersion == v.ResourceVersion) &&
			(!r.Deletes() || v.Deleted() && len(v.Finalizers) == 0):
			unsure = append(unsure, r)
		}
	}
	if v.When.Precision == record.Interval {
		return nil, false
	}
	unsure = narrow(unsure, func(r *record.Request) bool { return meets(r, v.When, receiptJitter) })
	if len(unsure) == 0 || slices.ContainsFunc(unsure, func(r *record.Request) bool { return r.User != unsure[0].User }) {
		return nil, false
	}
	by = unsure[len(unsure)-1]
	return by, by.BaseVersion == "" || v.Previous == ""
}

// inherit fills in a deletion from an audit log, which lacks the last finalizers and may have nothing but the UID.
func (v *Version) inherit(before *Version) {
	if v.ResourceVersion == record.UnknownVersion {
		v.Owners, v.Labels, v.Created, v.DeletionTimestamp = before.Owners, before.Labels, before.Created, before.DeletionTimestamp
	}
	if v.Deleting() && len(v.Finalizers) == 0 && v.ResourceVersion == before.ResourceVersion {
		v.Finalizers, v.FinalizerManagers = before.Finalizers, before.FinalizerManagers
	} else if len(v.Finalizers) == 0 && len(v.FinalizersRemoved) > 0 {
		v.Finalizers, v.FinalizerManagers = v.FinalizersRemoved, make([]string, len(v.FinalizersRemoved))
	}
}

// OnlyAudited reports whether every version comes from an audit log, which may lack the one that ended it.
func (l *Life) OnlyAudited() bool {
	return len(l.Sources) > 0 && !slices.ContainsFunc(l.Sources, func(source string) bool { return !record.FromAudit(source) })
}
