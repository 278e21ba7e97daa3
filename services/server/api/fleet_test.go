package api_test

import (
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/answer/overview"
	"github.com/fleetline/fleetline/tests/support/watchstream"
)

func TestTheFleetPutsWhatIsOpenFirstAndFilters(t *testing.T) {
	s := start(t, "hub", "edge-1")
	var stuck watchstream.Stream
	widget := watchstream.Object{Kind: "Widget", Name: "stuck", UID: "stuck"}
	stuck.Add(0, "ADDED", widget, watchstream.Fields{"finalizers": []string{"example.com/x"}, "deletionTimestamp": watchstream.At(0)}, nil)
	stuck.Add(200, "ADDED", watchstream.Object{Kind: "Gear", Name: "late", UID: "late", Created: 200}, nil, nil)
	s.load(t, "edge-2", stuck.String())
	s.load(t, "hub", `{"observedAt":"`+watchstream.At(1)+`","type":"ADDED","object":{"apiVersion":"cluster.open-cluster-management.io/v1",`+
		`"kind":"ManagedCluster","metadata":{"name":"edge-1","uid":"mc","resourceVersion":"1","labels":{"env":"prod"}}}}`)

	read := func(query string) (o overview.Overview, clusters []string) {
		o = decode[overview.Overview](t, s.call(t, "GET /api/v1/fleet?"+query, ""))
		for _, c := range o.Clusters {
			clusters = append(clusters, fmt.Sprint(c.Name, " ", c.Findings))
		}
		return o, clusters
	}
	whole, _ := read("")
	assert.Equal(t, []any{second(0), second(200)}, []any{whole.Window.Since, whole.Window.Until}, "an old import is no empty page")
	assert.Equal(t, []any{true, "stall", "stuck"},
		[]any{whole.Groups[0].Open, whole.Groups[0].Type, whole.Groups[0].Examples[0].Object.Name})
	assert.Equal(t, overview.Imported, whole.Clusters[0].State)
	stuckOn := whole.Clusters[slices.IndexFunc(whole.Clusters, func(c overview.Cluster) bool { return c.Name == "edge-2" })]
	assert.Equal(t, slices.Repeat([]int{1}, overview.Buckets), stuckOn.Heat)
	require.Len(t, whole.Clusters[1].Gaps, 1)
	assert.Equal(t, second(100), whole.Clusters[1].Gaps[0].Since)

	for query, want := range map[string][]string{
		"type=stall":                              {"edge-2 1", "edge-1 1", "hub 1"},
		"cluster=edge-*&kind=Gear":                {"edge-1 1", "edge-2 0"},
		"cluster=edge.1":                          nil,
		"label=" + url.QueryEscape("env=prod"):    {"edge-1 3"},
		"cluster=hub&namespace=other":             {"hub 0"},
		"cluster=hub&cause=timestamp-only":        {"hub 1"},
		"cluster=hub&until=" + watchstream.At(11): {"hub 1"},
	} {
		_, clusters := read(query)
		assert.Equal(t, want, clusters, query)
	}
}

func TestAnEmptyFleetSaysThatNothingIsStored(t *testing.T) {
	o := decode[overview.Overview](t, start(t).call(t, "GET /api/v1/fleet", ""))
	assert.Nil(t, o.Stored)
	assert.Empty(t, o.Clusters)
}
