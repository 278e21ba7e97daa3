package fleet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/fleetline/fleetline/ingest/object/track"
	"github.com/fleetline/fleetline/ingest/object/tree"
)

const (
	firstVersion = 1_200_000_000
	// A hub's version rises about this often.
	versionTick = 10 * time.Millisecond
)

// cluster does to objects what an API server would.
type cluster struct {
	*site
	name    string
	skew    time.Duration
	version int64
	objects []*object
	shipper
}

type object struct {
	*cluster
	body tree.Map
}

func newCluster(s *site, name string) *cluster {
	c := &cluster{site: s, name: name, version: firstVersion + s.Int64N(1e7)}
	c.shipper = newShipper(c)
	return c
}

func (c *cluster) clock() time.Time { return c.now.Add(c.skew) }
func (c *cluster) stamp() string    { return c.clock().Format(time.RFC3339) }
func (c *cluster) microStamp() string {
	return c.clock().Format("2006-01-02T15:04:05.000000Z")
}

func number[N int | int64](n N) json.Number { return json.Number(strconv.FormatInt(int64(n), 10)) }

// create fills a template in. Its status, if any, follows as a write by the manager named in statusBy.
func (c *cluster) create(manager, template string, values tree.Map) *object {
	body, err := render(c, template, values)
	c.failure = cmp.Or(c.failure, err)
	status, reporter := body["status"], tree.String(body, "statusBy")
	delete(body, "status")
	delete(body, "statusBy")
	o := &object{c, body}
	o.claim(manager, "", ownedOf(body))
	metadata := o.metadata()
	metadata["uid"], metadata["creationTimestamp"] = uuid(c.Rand), c.stamp()
	if body["spec"] != nil && o.kind() != "Lease" {
		metadata["generation"] = number(1)
	}
	if o.kind() != "Event" {
		c.objects = append(c.objects, o)
	}
	o.written(track.Added)
	if status != nil {
		c.after(150*time.Millisecond, func() { o.report(reporter, status.(tree.Map)) })
	}
	return o
}

func (o *object) metadata() tree.Map { return tree.Get[tree.Map](o.body, "metadata") }
func (o *object) kind() string       { return tree.String(o.body, "kind") }
func (o *object) named() string      { return tree.String(o.body, "metadata", "name") }
func (o *object) namespace() string  { return tree.String(o.body, "metadata", "namespace") }
func (o *object) exists() bool       { return slices.Contains(o.objects, o) }

func (o *object) reference() tree.Map {
	return tree.Map{"apiVersion": o.body["apiVersion"], "kind": o.kind(), "name": o.named(), "uid": o.metadata()["uid"]}
}

func (o *object) written(action track.Action) {
	o.version++
	if o.name == Hub {
		o.version = max(o.version, firstVersion+2e7+int64(o.now.Sub(o.Start)/versionTick))
	}
	o.metadata()["resourceVersion"] = strconv.FormatInt(o.version, 10)
	o.see(action, o.body)
}

// update merges a patch, in which nil removes a field.
func (o *object) update(manager string, patch tree.Map) { o.write(manager, "", patch) }

func (o *object) report(manager string, status tree.Map) {
	o.write(manager, "status", tree.Map{"status": status})
}

func (o *object) write(manager, subresource string, patch tree.Map) {
	if !o.exists() {
		return
	}
	o.claim(manager, subresource, fieldsOf("", patch))
	merge(o.body, patch)
	if generation := tree.Int(o.body, "metadata", "generation"); generation > 0 && patch["spec"] != nil {
		o.metadata()["generation"] = number(generation + 1)
	}
	o.written(track.Modified)
}

// remove leaves the object while it has finalizers or grace.
func (o *object) remove(graceSeconds int) {
	if o.metadata()["finalizers"] == nil && graceSeconds == 0 {
		o.vanish()
		return
	}
	o.metadata()["deletionTimestamp"] = o.clock().Add(time.Duration(graceSeconds) * time.Second).Format(time.RFC3339)
	o.metadata()["deletionGracePeriodSeconds"] = number(graceSeconds)
	o.written(track.Modified)
}

// vanish ends a deletion. As on a real watch, the last version still lists its finalizers.
func (o *object) vanish() {
	o.objects = slices.DeleteFunc(o.objects, func(other *object) bool { return other == o })
	o.written(track.Deleted)
}

func (o *object) tell(reporter, reason, format string, args ...any) {
	about := o.reference()
	about["namespace"] = o.namespace()
	o.create(reporter, "event", tree.Map{
		"name": fmt.Sprintf("%s.%x", o.named(), o.clock().UnixNano()), "namespace": cmp.Or(o.namespace(), "default"),
		"about": about, "reporter": reporter, "reason": reason, "message": fmt.Sprintf(format, args...),
	})
}
