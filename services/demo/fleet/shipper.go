package fleet

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetline/fleetline/ingest/object/redact"
	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
)

const hubSource, siteSource = record.WatchSource + "HUBGENERATED", record.WatchSource + "SITEGENERATE"

var kinds = func() (all []record.KindNames) {
	for _, groupKind := range strings.Fields(`ConfigMap Event Namespace Node PersistentVolumeClaim Pod Secret Service ServiceAccount
		Deployment.apps ReplicaSet.apps StatefulSet.apps CronJob.batch Job.batch HorizontalPodAutoscaler.autoscaling
		Lease.coordination.k8s.io
		EndpointSlice.discovery.k8s.io Role.rbac.authorization.k8s.io RoleBinding.rbac.authorization.k8s.io
		ManagedCluster.cluster.open-cluster-management.io ManagedClusterAddOn.addon.open-cluster-management.io
		ManifestWork.work.open-cluster-management.io AppliedManifestWork.work.open-cluster-management.io
		Policy.policy.open-cluster-management.io ConfigurationPolicy.policy.open-cluster-management.io
		Subscription.apps.open-cluster-management.io
		Application.argoproj.io ClusterServiceVersion.operators.coreos.com Agent.agent-install.openshift.io Tenant.example.com`) {
		kind, group, _ := strings.Cut(groupKind, ".")
		all = append(all, record.KindNames{
			Group: group, Kind: kind, Plural: strings.Replace(strings.ToLower(kind)+"s", "policys", "policies", 1),
		})
	}
	return all
}()

// An OpenShift cluster has many more kinds than these sites use, and each span names them all.
var watched, unwatched = func() (watched []string, unwatched map[string]string) {
	unwatched = map[string]string{}
	for _, kind := range kinds {
		watched = append(watched, record.GroupKind(kind.Group, kind.Kind))
	}
	for i, word := range words[:60] {
		kind := strings.ToUpper(word[:1]) + word[1:]
		watched = append(watched, kind+"Class."+words[i%7]+".k8s.io")
		unwatched[kind+".config.openshift.io"], unwatched[kind+".operator.openshift.io"] =
			"excluded by --include or --exclude", "excluded by --include or --exclude"
	}
	slices.Sort(watched)
	return watched, unwatched
}()

func newSpan(source string, number int, since, listedAfter time.Time, clusterUID string) record.Coverage {
	return record.Coverage{
		Source: source, Span: strconv.Itoa(number), Since: since, Until: since, ListedAfter: listedAfter,
		ClusterUID: clusterUID, Watched: watched, Unwatched: unwatched,
	}
}

// shipper records a cluster into its site's history.
type shipper struct {
	trackers map[string]*track.Tracker
	redactor *redact.Redactor
	watching bool
	spans    int
	// stopped is when it last saw anything.
	stopped    time.Time
	clusterUID string
}

func newShipper(c *cluster) shipper {
	return shipper{
		trackers: map[string]*track.Tracker{}, redactor: redact.New([]byte("a generated fleet has no secrets"), c.name),
		clusterUID: uuid(c.Rand),
	}
}

func (c *cluster) see(action track.Action, body tree.Map) {
	if c.watching {
		c.observe(track.Sighting{Action: action, Object: body, At: c.clock()})
	}
}

func (c *cluster) observe(sighting track.Sighting) {
	if c.Watch != nil && c.name != Hub {
		text, _ := tree.Encode(sighting.Object) // It came from JSON.
		c.Watch(string(cmp.Or(map[track.Action]track.Action{track.Listed: track.Added}[sighting.Action], sighting.Action)),
			sighting.At, text)
	}
	kind := tree.String(sighting.Object, "kind")
	if c.trackers[kind] == nil {
		c.trackers[kind] = track.New(map[bool]string{true: hubSource, false: siteSource}[c.name == Hub], c.Start.Add(c.skew), c.redactor)
	}
	// The tracker redacts in place.
	sighting.Object = runtime.DeepCopyJSONValue(sighting.Object).(tree.Map)
	batch, err := c.trackers[kind].Observe(sighting)
	c.failure = cmp.Or(c.failure, err, c.keep(batch))
}

func (c *cluster) keep(batch record.Batch) error {
	for i := range batch.Changes {
		c.history = append(c.history, entry{at: c.now, onHub: c.name == Hub, change: &batch.Changes[i]})
	}
	for i := range batch.Events {
		c.history = append(c.history, entry{at: c.now, onHub: c.name == Hub, event: &batch.Events[i]})
	}
	return batch.Validate()
}

// list starts the watches, at first or after a gap.
func (c *cluster) list() {
	for _, tracker := range c.trackers {
		tracker.BeginList()
	}
	for _, o := range c.objects {
		c.observe(track.Sighting{Action: track.Listed, Object: o.body, At: c.clock(), NotBefore: c.stopped})
	}
	listed := len(c.history)
	for _, kind := range slices.Sorted(maps.Keys(c.trackers)) {
		if c.spans > 0 {
			c.failure = cmp.Or(c.failure, c.trackers[kind].EndList(c.stopped, c.clock(), c.keep))
		}
	}
	slices.SortFunc(c.history[listed:], func(a, b entry) int { return cmp.Compare(a.change.UID, b.change.UID) })
	if c.watching, c.spans = true, c.spans+1; c.name != Hub {
		span := newSpan(siteSource, c.spans, c.clock(), c.Start.Add(c.skew), c.clusterUID)
		span.ClockOffsetMillis = c.skew.Milliseconds()
		c.history = append(c.history, entry{at: c.now, span: &span})
	}
}

func (c *cluster) stop() {
	c.watching, c.stopped, c.history = false, c.clock(), append(c.history, entry{at: c.now})
}
