package track

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetline/fleetline/ingest/object/tree/treetest"
	"github.com/fleetline/fleetline/schema/record"
)

const (
	eventHead = `{apiVersion: v1, kind: Event, type: Warning, reason: Failed, metadata: {name: e, ` +
		`namespace: shop, uid: e1, resourceVersion: "5"}}`
	subject = `{apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web, uid: d1}`
)

func TestEventsReadAlikeInBothAPIs(t *testing.T) {
	const (
		core   = `{message: no room, involvedObject: ` + subject + `}`
		modern = `{apiVersion: events.k8s.io/v1, note: no room, regarding: ` + subject + `}`
		series = `eventTime: "2026-03-02T10:00:01.250000Z", series: {count: 4, lastObservedTime: "2026-03-02T10:00:09.500000Z"}`
	)
	for _, c := range []struct {
		name, api, recorder string
		count               int64
		first, last         time.Time
	}{
		{
			"core, old recorder", core, `{source: {component: operator}, count: 3, firstTimestamp: ` +
				stamp(1) + `, lastTimestamp: ` + stamp(9) + `}`, 3, second(1), second(9),
		},
		{"events.k8s.io, old recorder", modern, `{deprecatedSource: {component: operator}, deprecatedCount: 3,
			deprecatedFirstTimestamp: ` + stamp(1) + `, deprecatedLastTimestamp: ` + stamp(9) + `}`, 3, second(1), second(9)},
		{"core, new recorder", core, `{reportingComponent: operator, ` + series + `}`, 4, second(1.25), second(9.5)},
		{"events.k8s.io, new recorder", modern, `{reportingController: operator, ` + series + `}`, 4, second(1.25), second(9.5)},
		{
			"new recorder, first time", modern, `{reportingController: operator, eventTime: "2026-03-02T10:00:01.250000Z"}`,
			1, second(1.25), second(1.25),
		},
		{"no time of its own", core, `{source: {component: operator}, firstTimestamp: "null"}`, 1, second(60), second(60)},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, record.Batch{Events: []record.Event{{
				Namespace: "shop", Name: "e", UID: "e1", ResourceVersion: "5",
				Regarding: record.Ref{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web", UID: "d1"},
				Type:      "Warning", Reason: "Failed", Message: "no room", Reporter: "operator",
				Count: c.count, First: c.first, Last: c.last,
			}}}, observe(t, newTracker(), Sighting{Action: Added, Object: treetest.Parse(t, eventHead, c.api, c.recorder)}))
		})
	}
}

func TestAnEventsExpiryIsNoRecord(t *testing.T) {
	tracker := newTracker()
	observe(t, tracker, Sighting{Action: Added, Object: treetest.Parse(t, eventHead)})
	assert.Zero(t, observe(t, tracker, Sighting{Action: Deleted, Object: treetest.Parse(t, eventHead, `metadata: {resourceVersion: "6"}`)}))

	observe(t, tracker, Sighting{Action: Added, Object: treetest.Parse(t, eventHead, `metadata: {uid: e2}`)})
	tracker.BeginList()
	assert.NoError(t, tracker.EndList(second(1), second(2), func(batch record.Batch) error {
		t.Errorf("an Event that expired in a gap gave %v", batch)
		return nil
	}))
	assert.Empty(t, tracker.objects)
}

func TestACustomKindCalledEventIsAnObject(t *testing.T) {
	assert.Equal(t, "Event.example.com", change(t, newTracker(), Sighting{Action: Added, Object: widget(t, 1, `kind: Event`)}).GroupKind())
}
