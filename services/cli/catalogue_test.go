package cli_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/suite"
)

func TestACatalogueAppliesToStoredHistory(t *testing.T) {
	suite.FullOnly(t, "it analyses its history many times")
	t.Parallel()
	importIncident(t, "lab")
	said := func(flags ...string) string {
		text, err := json.Marshal(findings(t, flags...))
		require.NoError(t, err)
		return string(text)
	}
	ours := writeFile(t, "ours.yaml", "finalizers:\n- {name: 'example.com/*', holder: {name: the night shift}}\n")
	assert.NotContains(t, said(), "the night shift")
	assert.Contains(t, said("--catalogue", ours), "the night shift")
	assert.Contains(t, said(), "the night shift", "it stays in force")
	assert.NotContains(t, said("--catalogue", ""), "the night shift")

	serve := binary.Start(t, "serve", "--catalogue", ours)
	serve.AwaitReady()
	importIncident(t, "lab")
	assert.Contains(t, said(), "the night shift")
	assertOneMessage(t, binary.Command{}.Run(t, "findings", "--catalogue", ours), 1, "--catalogue", "fleetline serve")
}

func TestAMistakeInACatalogueIsReportedWithItsLine(t *testing.T) {
	t.Parallel()
	wrong := writeFile(t, "ours.yaml", "finalizers:\n- name: a/b\n  holdr: {name: x}\n")
	for _, args := range [][]string{{"catalogue", wrong}, {"serve", "--catalogue", wrong}, {"findings", "--catalogue", wrong}} {
		assertOneMessage(t, binary.Command{}.Run(t, args...), 1, wrong+": line 3", "holdr")
	}
	assertOneMessage(t, binary.Command{}.Run(t, "catalogue", wrong+".absent"), 1, "cannot read the catalogue")
	assert.Zero(t, binary.Command{}.Run(t, "catalogue", writeFile(t, "shipped.yaml", binary.Output(t, "catalogue"))).Status)
}
