package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/suite"
)

func TestTheDemosCommandsWorkAsPrinted(t *testing.T) {
	suite.FullOnly(t, "it loads the demo twice")
	t.Parallel()
	demo := binary.Start(t, "demo")
	shown := findings(t, "--server", demo.URL)
	require.NotEmpty(t, shown)
	printed := demo.Stop().Stdout
	require.Contains(t, printed, demo.URL)
	for _, f := range shown {
		require.Contains(t, printed, f.ID)
	}
	require.Contains(t, binary.Run(t, "findings").Stderr, "nothing is recorded", "the demo has a folder of its own")

	require.Equal(t, shown, findings(t, "--server", binary.Start(t, "demo").URL), "a second run doubles nothing")
	commands := regexp.MustCompile(`(?m)^  (.+ --data .+)$`).FindAllStringSubmatch(printed, -1)
	require.Equal(t, 5, strings.Count(printed, "fleetline why "), "one for each incident")
	require.Len(t, commands, 6)
	for _, command := range commands {
		result := binary.Command{Program: "/bin/sh"}.Run(t, "-c", command[1])
		require.Zero(t, result.Status, "%s: %s", command[1], result.Stderr)
		require.NotEmpty(t, result.Stdout, command[1])
	}
}

func TestTheDemoShowsAGeneratedFleet(t *testing.T) {
	suite.FullOnly(t, "it analyses a generated fleet")
	t.Parallel()
	assertOneMessage(t, binary.Run(t, "demo", "--clusters", "3501"), 2, "between 1 and 3500")
	demo := binary.Start(t, "demo", "--clusters", "2")
	assert.Equal(t, "cluster\nhub\nsite-00001\nsite-00002\n",
		binary.Output(t, "sql", "--server", demo.URL, "-o", "csv", "SELECT cluster FROM clusters ORDER BY cluster"))
	assert.Equal(t, "types,all\n6,8\n",
		binary.Output(t, "sql", "--server", demo.URL, "-o", "csv", "SELECT uniqExact(type) AS types, count() AS all FROM findings"))
}

func TestProfilesAreServedOnlyOnRequestAndOnLoopback(t *testing.T) {
	t.Parallel()
	assertOneMessage(t, binary.Run(t, "serve", "--pprof", ":0"), 2, "must be on loopback")
	serve := binary.Start(t, "serve", "--pprof", "127.0.0.1:0")
	_, page := serve.Get("/debug/pprof/heap?debug=1")
	assert.NotContains(t, page, "heap profile")
	serve.URL = serve.AwaitLog(`pprof=(\S+)`)[1]
	_, page = serve.Get("heap?debug=1")
	assert.Contains(t, page, "heap profile")
}
