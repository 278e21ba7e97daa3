package install

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestValuesAreKeptReadableOnlyByChoice(t *testing.T) {
	assert.NotContains(t, output(t, "helm", "template", centralChart), "--keep-values")
	const rule = `[{"kind": "ConfigMap", "namespace": "shop", "key": "LOG_*"}]`
	chosen := output(t, "helm", "template", centralChart, "--set", "addon.enabled=true,global.fleetHost=fleet.example.com",
		"--set-json", "hub.keepValues="+rule, "--set-json", "addon.keepValues="+rule)
	assert.Equal(t, 2, strings.Count(chosen, "--keep-values=ConfigMap/shop/LOG_*"))

	refused := run(t, "helm", "template", shipperChart, "--set-json", `keepValues=[{"kind": "ConfigMap", "key": "*"}]`)
	assert.NotZero(t, refused.Status)
	assert.Contains(t, refused.Stderr, "namespace")
}
