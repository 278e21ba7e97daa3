package binary

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// RecordingDemo reports whether scenarios are to run at full length and replace the demo's recordings.
func RecordingDemo() bool { return os.Getenv("FLEETLINE_TEST_RECORD_DEMO") != "" }

// SaveForDemo makes a cluster's export one of the demo's recordings, unless it names this machine or its folders.
func SaveForDemo(t testing.TB, cluster, export string) {
	t.Helper()
	root, err := moduleRoot()
	require.NoError(t, err)
	host, err := os.Hostname()
	require.NoError(t, err)
	for _, private := range []string{
		`\b` + regexp.QuoteMeta(host) + `\b`, regexp.QuoteMeta(root + "/"), regexp.QuoteMeta(os.TempDir() + "/"),
	} {
		require.Empty(t, regexp.MustCompile(private).FindString(export), "the export of %s would publish this", cluster)
	}

	var file bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&file, gzip.BestCompression)
	require.NoError(t, err)
	_, err = io.WriteString(zipped, export)
	require.NoError(t, err)
	require.NoError(t, zipped.Close())
	require.NoError(t, os.WriteFile(filepath.Join(root, "services", "demo", "recordings", cluster+".jsonl.gz"), file.Bytes(), 0o644))
}
