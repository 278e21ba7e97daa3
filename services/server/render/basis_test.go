package render

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/services/internal/hint"
)

func TestAReportsCommandsAskItsOwnStore(t *testing.T) {
	d := naming("plain")
	d.Stuck[0].Stalls[0].NextStep = "See each version: fleetline history cm/a"
	for source, want := range map[hint.Source]string{"": "--server https://fleetline.example.com", hint.Data("/data"): "--data /data"} {
		for _, format := range []string{"md", "html", "csv", "json"} {
			d.Source = source
			file, err := Formats[format].Render(d)
			require.NoError(t, err)
			assert.Regexp(t, "fleetline history cm/a "+want+"[^ ]", string(file), format)
		}
	}
}

func TestSlackSaysWhatWasNotRecorded(t *testing.T) {
	d := naming("plain")
	d.CannotTell, d.Unheard = "nothing of hub was recorded.", []string{"edge-7"}
	d.Stuck[0].Stalls[0].LastSeen = time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
	body, err := Slack(d)
	require.NoError(t, err)
	for _, says := range []string{
		"2026-W10 (cannot tell)", "Cannot tell: nothing of hub was recorded.", "Stalls: *unknown*", "edge-7", "last seen at 2026-02-01",
	} {
		assert.Contains(t, string(body), says)
	}
}
