package wording

import (
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/record"
)

func TestDuration(t *testing.T) {
	for exact, want := range map[string]string{
		"0s": "0s", "21.4ms": "21ms", "990ms": "1s", "123.64s": "2m3.6s", "10m0.6s": "10m1s", "5h2m10s": "5h2m",
		"1h": "1h0m", "76h20m": "3d4h",
	} {
		d, err := time.ParseDuration(exact)
		require.NoError(t, err)
		assert.Equal(t, want, Duration(d))
	}
}

func TestListShortensWithoutChangingItsInput(t *testing.T) {
	items := []string{"a", "b", "c", "d", "e"}
	for length, want := range []string{"", "a", "a and b", "a, b and c", "a, b, c and d", "a, b, c and 2 more"} {
		assert.Equal(t, want, List(items[:length]))
	}
	assert.Equal(t, []string{"a", "b", "c", "d", "e"}, items)
}

func TestANameStaysOneWordInAShell(t *testing.T) {
	name := `it's $(a) "name"; *`
	command := Kubectl("get", record.Key{Cluster: name, Ref: record.Ref{Kind: "Role", Namespace: "n", Name: name}})
	out, err := exec.Command("sh", "-c", `kubectl() { printf '%s|' "$@"; }; `+command).Output()
	require.NoError(t, err)
	assert.Equal(t, "get|role/"+name+"|-n|n|--context|<context of "+name+">|", string(out))
}
