package api_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/files"
	"github.com/fleetline/fleetline/queries/answer/history"
	"github.com/fleetline/fleetline/queries/answer/rate"
	"github.com/fleetline/fleetline/queries/answer/search"
	"github.com/fleetline/fleetline/queries/answer/timeline"
	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/cli/importer"
	"github.com/fleetline/fleetline/services/server/api"
	"github.com/fleetline/fleetline/tests/support/watchstream"
)

func second(n int) time.Time { return watchstream.Start.Add(time.Duration(n) * time.Second) }

func tracksOf(kind, name string, edges ...int) string {
	request := api.TracksRequest{
		Objects: []record.Key{{Cluster: "hub", Ref: record.Ref{Group: "example.com", Kind: kind, Namespace: "shop", Name: name}}},
	}
	for _, edge := range edges {
		request.Edges = append(request.Edges, second(edge))
	}
	text, _ := json.Marshal(request)
	return string(text)
}

func (s *service) load(t *testing.T, cluster, stream string) {
	t.Helper()
	_, err := importer.Import(t.Context(), strings.NewReader(stream), files.Options{Cluster: cluster, HashKey: []byte("key")}, s.instance)
	require.NoError(t, err)
	require.NoError(t, s.instance.CatchUp(t.Context()))
}

func (s *service) track(t *testing.T, kind, name string, edges ...int) timeline.Track {
	t.Helper()
	return decode[[]timeline.Track](t, s.call(t, "POST /api/v1/timeline/tracks", tracksOf(kind, name, edges...)))[0]
}

func TestCellsCountEveryVersionOnceHoweverTheWindowIsCut(t *testing.T) {
	s := start(t, "hub", "hub")
	for _, c := range []struct {
		edges []int
		want  []uint64
	}{
		{[]int{0, 100}, []uint64{41}},
		{[]int{0, 10, 21, 22, 60, 100}, []uint64{1, 1, 38, 1}},
		{[]int{30, 35, 40}, []uint64{5, 6}},
		{[]int{70, 100}, nil},
	} {
		var counts []uint64
		for _, cell := range s.track(t, "Clock", "c1", c.edges...).Cells {
			counts = append(counts, cell.Count)
		}
		assert.Equal(t, c.want, counts, "edges %v", c.edges)
	}
	whole := s.track(t, "Clock", "c1", 0, 100).Cells[0]
	assert.Equal(t, []any{uint64(40), uint64(40), "create"}, []any{whole.Updates, whole.Meaningless, whole.Op})
}

func TestATrackHasABarForEachUIDAndHatchesWhatWasNotRecorded(t *testing.T) {
	s := start(t, "hub")
	gear := s.track(t, "Gear", "g1", -50, 150)
	require.Len(t, gear.Lives, 2)
	assert.Equal(t, []any{"uid-g1", second(1), second(12)}, []any{gear.Lives[0].UID, gear.Lives[0].Born, gear.Lives[0].GoneBy})
	assert.Equal(t, []any{"uid-g1", second(100), time.Time{}},
		[]any{gear.Lives[1].Recreation.PreviousUID, gear.Lives[1].KnownUntil, gear.Lives[1].GoneBy})
	assert.Equal(t, []coverage.Interval{{Since: second(-50), Until: second(0)}, {Since: second(100), Until: second(150)}}, gear.Gaps)
	assert.Len(t, s.track(t, "Gear", "g1", 50, 60).Lives, 1)
	assert.Equal(t, 90.0, s.track(t, "Widget", "w1", 50, 60).Lives[0].Deletion.DurationSeconds)
}

func TestBrowseNarrowsAndFindsTheLulls(t *testing.T) {
	s := start(t, "hub")
	browse := func(query string) (names string, o timeline.Outline) {
		o = decode[timeline.Outline](t, s.call(t, "GET /api/v1/timeline/browse?cluster=hub&"+query, ""))
		for _, lane := range o.Lanes {
			names += lane.Object.Name + " "
		}
		return strings.TrimSpace(names), o
	}
	quiet := "since=" + watchstream.At(30) + "&until=" + watchstream.At(50)
	for query, want := range map[string]string{
		"": "c1 g1 w1", "kind=Gear": "g1", "name=W": "w1", "namespace=other": "", quiet + "&unchanged=true": "c1 g1 w1",
		// The Widget's deletion goes on through the window.
		quiet: "c1 w1",
	} {
		names, _ := browse(query)
		assert.Equal(t, want, names, query)
	}
	_, widget := browse("kind=Widget")
	assert.Equal(t, coverage.Interval{Since: second(10).Add(time.Microsecond), Until: second(100)}, widget.Lulls[0])
}

func TestVersionsLeadToEachOtherAcrossARecreation(t *testing.T) {
	s := start(t, "hub")
	detail := decode[history.Detail](t, s.call(t, "GET /api/v1/version?name=gear/g1&at="+watchstream.At(20), ""))
	assert.Empty(t, detail.BaseYAML, "another UID is no base")
	assert.Nil(t, detail.Later)
	walked := []string{detail.Place.UID + " " + string(detail.Version.Op)}
	for detail.Earlier != nil {
		p := detail.Earlier
		detail = decode[history.Detail](t, s.call(t,
			fmt.Sprintf("GET /api/v1/version?name=gear/g1&uid=%s&resourceVersion=%s&deleted=%t", p.UID, p.ResourceVersion, p.Deleted), ""))
		walked = append(walked, detail.Place.UID+" "+string(detail.Version.Op))
	}
	assert.Equal(t, []string{"uid-g1-again create", "uid-g1 delete", "uid-g1 create"}, walked)

	widget := decode[history.Detail](t, s.call(t, "GET /api/v1/version?name=widget/w1&at="+watchstream.At(6), ""))
	assert.Equal(t, strings.Replace(widget.YAML, "size: 2", "size: 1", 1), widget.BaseYAML)
}

func TestALoopsRateHasAllItsWrites(t *testing.T) {
	s := start(t, "hub")
	id := decode[[]struct{ ID string }](t, s.call(t, "GET /api/v1/findings?type=hotloop", ""))[0].ID
	loop := decode[rate.Loop](t, s.call(t, "GET /api/v1/findings/"+id+"/rate", ""))
	var writes uint64
	for _, point := range loop.Points {
		writes += point.Writes
		assert.LessOrEqual(t, float64(point.Writes), point.WatchedSeconds+1)
	}
	assert.Equal(t, uint64(40), writes)
	assert.Equal(t, []rate.Writer{{Paths: []string{"status.lastUpdateTime"}, Class: "timestamp-only", Writes: 40}}, loop.Writers)
}

func TestSearchTakesAnyNameAsText(t *testing.T) {
	s := start(t, "hub", "edge")
	const odd = `100%_\'"<b>`
	var more watchstream.Stream
	more.Add(0, "ADDED", watchstream.Object{Kind: "Role", Name: odd, UID: "odd"}, nil, nil)
	more.Add(0, "ADDED", watchstream.Object{Kind: "Role", Name: "a-g1", UID: "later"}, nil, nil)
	s.load(t, "third", more.String())

	for text, want := range map[string][]string{
		"G1":        {"edge g1 present 2", "hub g1 present 2", "third a-g1 present 1"},
		"widget/":   {"edge w1 deleted 1", "hub w1 deleted 1"},
		"widget/g1": nil,
		"%":         {"third " + odd + " present 1"},
		odd:         {"third " + odd + " present 1"},
	} {
		var got []string
		for _, hit := range decode[search.Result](t, s.call(t, "GET /api/v1/search?q="+url.QueryEscape(text), "")).Hits {
			got = append(got, fmt.Sprint(hit.Object.Cluster, " ", hit.Object.Name, " ", hit.State, " ", hit.Objects))
		}
		assert.Equal(t, want, got, text)
	}
	assert.Equal(t, uint64(3), decode[search.Result](t, s.call(t, "GET /api/v1/search?q=g1&limit=1", "")).Total)
	s.load(t, "hub", more.String())
	assert.Len(t, s.track(t, "Role", odd, 0, 1).Cells, 1)
}
