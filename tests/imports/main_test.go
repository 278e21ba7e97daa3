// Package imports checks what the built program concludes from the files that people have.
package imports

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/tests/support/binary"
)

func TestMain(m *testing.M) { storetest.Run(m) }

var start = time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)

// report is what import prints as JSON.
type report struct {
	Inputs   []map[string]any
	Findings []finding.Finding
}

func at(after time.Duration) string { return start.Add(after).Format(time.RFC3339) }

// save writes a file that was last modified some time after the start.
func save(t *testing.T, text string, after time.Duration) string {
	path := filepath.Join(t.TempDir(), "input")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	require.NoError(t, os.Chtimes(path, time.Time{}, start.Add(after)))
	return path
}

// load returns what import said of its input.
func load(t *testing.T, args ...string) string {
	t.Helper()
	result := binary.Run(t, append([]string{"import", "--cluster", "hub"}, args...)...)
	require.Zero(t, result.Status, result.Stderr)
	return result.Stderr
}

func rows(t *testing.T, sql string) []string {
	t.Helper()
	return strings.Split(strings.TrimSpace(binary.Output(t, "sql", "-o", "csv", sql)), "\n")[1:]
}

func assertSays(t *testing.T, name string, texts ...string) {
	t.Helper()
	screen := binary.Output(t, "why", name)
	for _, text := range texts {
		assert.Contains(t, strings.Join(strings.Fields(screen), " "), text, screen)
	}
}
