// Package architecture tests which packages may depend on which. Test code is exempt.
package architecture

import (
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/fleetline/fleetline/"
	root   = "../.."
)

// dependencies returns all that some packages import, directly or not, with the packages themselves.
func dependencies(t *testing.T, pattern string) []string {
	t.Helper()
	// Go's test cache sees only what this process reads.
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == ".git" || entry.Name() == "node_modules") && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	}))
	list := exec.Command("go", "list", "-deps", module+pattern)
	list.Stderr = t.Output()
	out, err := list.Output()
	require.NoError(t, err)
	require.NotEmpty(t, out)
	return strings.Fields(string(out))
}

func within(path, folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }

func TestLayersImportOnlyWhatIsBelowThem(t *testing.T) {
	for layer, allowed := range map[string][]string{
		"schema/record":       nil,
		"schema":              nil,
		"ingest":              {"schema/record"},
		"queries":             {"schema"},
		"services":            {"schema", "ingest", "queries", "web", "services/demo/fleet"},
		"services/demo/fleet": {"schema/record", "ingest"},
	} {
		for _, path := range dependencies(t, layer+"/...") {
			if own, isOwn := strings.CutPrefix(path, module); isOwn {
				permitted := slices.ContainsFunc(append(allowed, layer), func(folder string) bool { return within(own, folder) })
				assert.True(t, permitted, "%s must not depend on %s", layer, own)
			}
		}
	}
}

func TestBannedDependencies(t *testing.T) {
	const (
		clickHouse = "github.com/ClickHouse"
		natsServer = "github.com/nats-io/nats-server"
	)
	for pattern, banned := range map[string]map[string]string{
		"schema/record": {
			clickHouse:     "shippers use records, and have no database",
			"database/sql": "shippers use records, and have no database",
		},
		"ingest/...": {
			clickHouse: "only the sink writes to the store",
			natsServer: "only services embed a server",
		},
		"services/cmd/fleetline-shipper": {
			clickHouse:                      "a shipper has no database",
			natsServer:                      "a shipper is only a client",
			"github.com/ebitengine/purego":  "it would need glibc, where a shipper is one static file",
			"html/template":                 "a shipper serves no page",
			module + "queries":              "a better analysis must need no rollout to the fleet",
			module + "schema/store":         "a shipper has no database",
			module + "services/server/api":  "a shipper answers no questions",
			module + "services/server/page": "a shipper serves no page",
			module + "tests":                "only the demo has a generated fleet",
			module + "web":                  "a shipper serves no page",
		},
		"services/cmd/...": {
			"go.etcd.io/etcd":             "it is for tests",
			"github.com/stretchr/testify": "it is for tests",
		},
	} {
		for _, path := range dependencies(t, pattern) {
			for folder, reason := range banned {
				assert.False(t, within(path, folder), "%s depends on %s, but %s", pattern, path, reason)
			}
		}
	}
}
