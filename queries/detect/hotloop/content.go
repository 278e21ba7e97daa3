package hotloop

import (
	"encoding/json"
	"regexp"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/queries/evidence/chain"
)

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?`)

// timeless is a value's JSON without the times in it.
func timeless(value gjson.Result) string { return timestamp.ReplaceAllLiteralString(value.Raw, "") }

func (r *run) version(resourceVersion string) chain.ID {
	return chain.ID{Key: r.Key, ResourceVersion: resourceVersion}
}

// contents rebuilds some versions. One that cannot be rebuilt is nil, and proves nothing.
func (j *judge) contents(versions []chain.ID) map[chain.ID]json.RawMessage {
	contents := map[chain.ID]json.RawMessage{}
	j.Try(func() error {
		ids, err := chain.Identify(j.Ctx, j.DB, versions)
		if err != nil {
			return err
		}
		set, err := chain.LoadWhole(j.Ctx, j.DB, nil, ids...)
		for i := 0; err == nil && i < len(versions); i++ {
			contents[versions[i]], _ = set.Whole(ids[i])
		}
		return err
	})
	return contents
}
