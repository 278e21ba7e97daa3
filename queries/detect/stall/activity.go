package stall

import (
	"embed"
	"slices"
	"strings"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/lifecycle"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

//go:embed *.sql
var sqlFiles embed.FS
var sqlFile = store.ParseSQL(sqlFiles)

// A Pod can write for this long after its workload has stopped counting it, or before that does.
const podLag = 45 * time.Second

// sign is something that a controller did.
type sign struct {
	object record.Key
	at     time.Time
}

type search struct {
	cluster, namespace, names string
	since, until              int64
}

// signOfLife returns the last thing that a holder did while its workload seemed to be away, or nil.
// With a namespace it looks only there, since the same program runs elsewhere too.
func (e *examination) signOfLife(who *holder, namespace string, within coverage.Interval) *sign {
	names := append(slices.Clone(who.entry.Holder.Managers), who.workload.Name)
	if who.guessed {
		names = append(names, who.AddedBy)
	}
	e.Note(evidence.Target{Cluster: who.cluster, Kind: evidence.AnyWrite})
	asked := search{who.cluster, namespace, strings.Join(names, "\x00"), within.Since.UnixMicro(), within.Until.UnixMicro()}
	if _, cached := e.judge.signs[asked]; !cached && within.Duration() > 0 {
		e.Try(func() (err error) {
			params := store.Params{
				"cluster": asked.cluster, "namespace": namespace, "names": names, "since": asked.since, "until": asked.until,
			}
			e.judge.signs[asked], err = store.Select(e.Ctx, e.DB, sqlFile("activity.sql"), params, func(s *sign) []any {
				return append(store.KeyColumns(&s.object), &s.at)
			})
			return err
		})
	}
	if signs := e.judge.signs[asked]; len(signs) > 0 {
		e.judge.background = append(e.judge.background, signs[0].object)
		return &signs[0]
	}
	return nil
}

// lastPod returns the last Pod of a deleted workload to have gone, or nil if one stays or none was recorded.
func (e *examination) lastPod(l link, workload *lifecycle.Life) *lifecycle.Life {
	var pods []*lifecycle.Life
	for _, pod := range e.Select(evidence.Selector{
		Cluster: workload.Cluster, Kind: "Pod", Namespace: workload.Namespace, Name: workload.Name + "-*",
	}) {
		// A Deployment's ReplicaSet has its name and a hash.
		if slices.ContainsFunc(pod.Last().Owners, func(o record.Owner) bool {
			hash, found := strings.CutPrefix(o.Name, workload.Name+"-")
			return o.UID == workload.UID || o.Kind == "ReplicaSet" && found && !strings.Contains(hash, "-")
		}) && pod.Born.Earliest.Before(workload.Gone.Latest) {
			pods = append(pods, pod)
		}
	}
	if slices.ContainsFunc(pods, func(pod *lifecycle.Life) bool { return pod.ExistedAt(l.Until) }) {
		return nil
	}
	return lastGone(pods, l.Until)
}
