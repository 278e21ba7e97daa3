package live

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/object/tree"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

func TestALongListIsPagedAndSurvivesABrokenPage(t *testing.T) {
	t.Parallel()
	onBothEtcds(t, func(t *testing.T, plane *controlplane.Plane) {
		client := plane.As(t, "user")
		size, _ := strconv.Atoi(pageSize)
		var objects []*controlplane.Object
		for range size + 20 {
			objects = append(objects,
				client.Create(`{apiVersion: v1, kind: LimitRange, metadata: {generateName: paged-, namespace: kube-public}}`))
		}
		var laterPages atomic.Int32
		r := recordKinds(t, intercept(plane.Admin, func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
			response, err := next.RoundTrip(request)
			if err == nil && request.URL.Query().Has("continue") && laterPages.Add(1) == 1 {
				response.Body = struct {
					io.Reader
					io.Closer
				}{io.LimitReader(response.Body, 2000), response.Body}
			}
			return response, err
		}), "limitranges")

		assert.Equal(t, []string{"LimitRange"}, r.lastSpan().Watched, "it is not ready until the list is whole")
		assert.GreaterOrEqual(t, laterPages.Load(), int32(2))
		for _, object := range objects {
			changes := r.changesOf(object)
			require.Len(t, changes, 1)
			require.Equal(t, record.OpBaseline, changes[0].Op)
		}
	})
}

func TestNoPrefixOfAListPassesForAWholeOne(t *testing.T) {
	const list = `{"kind":"List","items":[{"a":1},null,{"a":[2]}],"metadata":{"resourceVersion":"7"}}`
	read := func(text string) (version string, items int, err error) {
		page, err := readPage(tree.NewReader(strings.NewReader(text)), func(tree.Map) error { items++; return nil })
		return page.ResourceVersion, items, err
	}
	version, items, err := read(list)
	assert.Equal(t, []any{"7", 2, nil}, []any{version, items, err})
	for length := range len(list) {
		_, _, err := read(list[:length])
		assert.Error(t, err, list[:length])
	}
	for _, other := range []string{`[]`, `{}`, `{"items":{}}`, `{"kind":"Status","metadata":{}}`} {
		_, _, err := read(other)
		assert.Error(t, err, other)
	}
	_, _, err = read(`{"items":null}`)
	assert.NoError(t, err)
}
