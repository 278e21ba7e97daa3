package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/tests/binary"
)

func TestTheDemosCommandsWorkAsPrinted(t *testing.T) {
	t.Parallel()
	demo := binary.Start(t, "demo")
	shown := findings(t, "--server", demo.URL)
	require.NotEmpty(t, shown)
	printed := demo.Stop().Stdout
	require.Contains(t, printed, demo.URL)
	for _, f := range shown {
		require.Contains(t, printed, f.ID)
	}
	require.Empty(t, findings(t), "the demo has a folder of its own")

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
