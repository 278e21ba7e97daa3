package manual

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const oneCommand = "```console\n$ true\n```\n\n"

func TestAPageCannotHideACommand(t *testing.T) {
	for _, hidden := range []string{
		"    fleetline findings\n",
		"```\nfleetline findings\n```\n",
		"```sh\n$ fleetline findings\n```\n",
		"```console\nfleetline findings\n```\n",
		"```yaml\nrun: fleetline findings\n```\n",
		"- Then:\n\n  ```sh\n  helm list\n  ```\n",
		"<pre>fleetline findings</pre>\n",
		"Run `fleetline why ns/shop`.\n",
	} {
		_, err := Steps("page.md", []byte(oneCommand+hidden))
		assert.ErrorContains(t, err, "would not be run", hidden)
	}
	_, err := Steps("page.md", []byte("# Only prose about `fleetline why`\n"))
	assert.ErrorContains(t, err, "has no commands")
}

func TestABlockIsSplitIntoCommandsAndTheirOutput(t *testing.T) {
	steps, err := Steps("page.md", []byte("```console\n$ a \\\n  b |\n  c\n| one |\ntwo\n$ d\n```\n"))
	require.NoError(t, err)
	assert.Equal(t, []Step{
		{Place: "page.md:2", Command: "a \\\n  b |\n  c", Shown: []string{"| one |", "two"}},
		{Place: "page.md:7", Command: "d"},
	}, steps)
}

func TestOutputMustBeWhatThePageShows(t *testing.T) {
	const printed = "one\ntwo, 6d ago\nthree\n"
	for shown, matches := range map[string]bool{
		"one|two, 6d ago|three":  true,
		"one|two, ... ago|three": true,
		"...|three":              true,
		"one|...|two...|...":     true,
		"one|three":              false,
		"one|two, 6d ago":        false,
		"two, 6d ago|three":      false,
		"one...three":            false,
		"...|three|...|one|...":  false,
		"...|thr.e":              false,
	} {
		err := Step{Shown: strings.Split(shown, "|")}.Check(printed, 0)
		assert.Equal(t, matches, err == nil, "%s: %v", shown, err)
	}
	assert.Error(t, Step{}.Check(printed, 0), "a command without output on the page must print nothing")
	assert.Error(t, Step{Shown: []string{omitted}}.Check(printed, 1), "omitted lines must not hide a failure")
	assert.Error(t, Step{Shown: []string{"fleetline: no"}}.Check("fleetline: no\n", 0))
}
