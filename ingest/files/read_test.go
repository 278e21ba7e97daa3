package files

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/fleetline/fleetline/ingest/files/document"
	"github.com/fleetline/fleetline/schema/record"
)

var east = Options{Cluster: "east", HashKey: []byte("0123456789abcdef")}

func second(n int) time.Time { return time.Date(2026, 3, 2, 10, 0, n, 0, time.UTC) }

// line is a watch event for version n of a ConfigMap, seen at second n.
func line(action string, n int) string {
	return fmt.Sprintf(`{"observedAt":%q,"resource":"v1/configmaps","type":%q,"object":{"apiVersion":"v1","kind":"ConfigMap",`+
		`"metadata":{"name":"settings","namespace":"shop","uid":"u1","resourceVersion":"%d"},"data":{"größe":"%[3]d"}}}`+"\n",
		second(n).Format(time.RFC3339), action, n)
}

var life = line("ADDED", 1) + line("MODIFIED", 2) + line("DELETED", 3)

func read(t *testing.T, text string, options Options) (map[string]record.Batch, Summary, error) {
	t.Helper()
	clusters := map[string]record.Batch{}
	summary, err := Read(strings.NewReader(text), options, collect(t, clusters))
	return clusters, summary, err
}

func mustRead(t *testing.T, text string, options Options) record.Batch {
	t.Helper()
	clusters, _, err := read(t, text, options)
	require.NoError(t, err)
	return clusters[options.Cluster]
}

func zipped(t *testing.T, text string) string {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, err := writer.Write([]byte(text))
	require.NoError(t, errors.Join(err, writer.Close()))
	return buffer.String()
}

func indented(t *testing.T, lines string) string {
	var buffer bytes.Buffer
	for text := range strings.Lines(lines) {
		require.NoError(t, json.Indent(&buffer, []byte(text), "", "  "))
	}
	return buffer.String()
}

func TestEverySpellingOfAFileGivesTheSameRecords(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(life)
	require.NoError(t, err)
	want := mustRead(t, life, east)
	require.Len(t, want.Changes, 3)
	for name, text := range map[string]string{
		"gzip":                 zipped(t, life),
		"gzip files joined":    zipped(t, line("ADDED", 1)) + zipped(t, line("MODIFIED", 2)+line("DELETED", 3)),
		"a byte order mark":    "\uFEFF" + life,
		"UTF-16":               utf16,
		"CRLF":                 strings.ReplaceAll(life, "\n", "\r\n"),
		"blank lines":          "\n" + strings.ReplaceAll(life, "\n", "\n\n"),
		"no line ends":         strings.ReplaceAll(life, "\n", ""),
		"pretty-printed":       indented(t, life),
		"lines out of order":   line("DELETED", 3) + line("ADDED", 1) + line("MODIFIED", 2),
		"a line repeated":      line("ADDED", 1) + life,
		"a zone with no colon": strings.ReplaceAll(life, "T10:00:02Z", "T12:00:02+0200"),
		"a space for the T":    strings.ReplaceAll(life, "T10:00:02Z", " 10:00:02.000+00:00"),
		"another time zone":    strings.ReplaceAll(life, "T10:00:02Z", "T12:00:02+02:00"),
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, want, mustRead(t, text, east)) })
	}
}

func TestAFaultNamesItsLineAndKeepsWhatCameBefore(t *testing.T) {
	good, third := line("ADDED", 1)+line("MODIFIED", 2), line("MODIFIED", 3)
	edited := func(old, replacement string) string {
		return good + strings.Replace(third, old, replacement, 1) + line("DELETED", 4)
	}
	pretty, compressed := indented(t, good), zipped(t, good)
	for _, c := range []struct {
		name, text string
		line       int
		want       string
	}{
		{"cut short", good + third[:50], 3, "cut short"},
		{"gzip cut short", compressed[:len(compressed)-4], 3, "cut short"},
		{"gzip with a wrong checksum", compressed[:len(compressed)-8] + "12345678", 3, "the gzip data is damaged"},
		{"not JSON", good + "\r\n\r\nerror: watch closed\n", 5, "is not JSON"},
		{"not JSON after pretty-printing", pretty + "{oops}", strings.Count(pretty, "\n") + 1, "is not JSON"},
		{"not UTF-8", edited("ö", "\xf6"), 3, "not UTF-8"},
		{"an array", good + "[1]", 3, "not a watch event"},
		{"no time", edited("observedAt", "seen"), 3, `no "observedAt"`},
		{"a time with no zone", edited("03Z", "03"), 3, "with its zone"},
		{"a time out of range", edited("2026", "0001"), 3, "outside the years"},
		{"an unknown type", edited("MODIFIED", "LISTED"), 3, `the type "LISTED"`},
		{"a failed watch", edited("MODIFIED", "ERROR"), 3, "changes may be missing"},
		{"no name", edited(`"name"`, `"title"`), 3, "metadata.name"},
		{"a name in capitals", edited(`"name"`, `"Name"`), 3, "metadata.name"},
		{"a numeric version", edited(`Version":"3"`, `Version":3`), 3, "is not text"},
		{"a document over the limit", good + `"` + strings.Repeat("x", 2*document.MaxBytes), 3, "limit of 16 MiB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			options := east
			options.At = second(59)
			clusters, summary, err := read(t, c.text, options)
			var fault *Fault
			require.ErrorAs(t, err, &fault)
			assert.Equal(t, c.line, fault.Line)
			assert.ErrorContains(t, err, c.want)
			assert.Len(t, clusters["east"].Changes, 2)
			assert.Equal(t, second(2), summary.Until, "a broken file does not vouch for the time up to --at")
		})
	}
}

func TestAFileThatCannotBeUsedSaysWhatCan(t *testing.T) {
	for _, text := range []string{"", " \n", zipped(t, ""), "kind: List\n", `{"kind":"List"}`, "[1]", "null", "\x00\x01\xff"} {
		clusters, _, err := read(t, text, east)
		assert.ErrorContains(t, err, formats, "%q", text)
		assert.Empty(t, clusters)
	}
	_, _, err := read(t, "\x1f\x8b", east)
	assert.ErrorContains(t, err, "gzip header is damaged")
}

func TestWrongOptionsAreRefusedBeforeAnyRecord(t *testing.T) {
	for want, options := range map[string]Options{
		"name it with --cluster": {},
		"control character":      {Cluster: "a\nb"},
		"--at":                   {Cluster: "east", At: time.Date(3026, 1, 1, 0, 0, 0, 0, time.UTC)},
	} {
		clusters, _, err := read(t, life, options)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, clusters)
	}
}

func TestFailuresToReadOrEmitComeBack(t *testing.T) {
	failure := errors.New("no room")
	_, err := Read(strings.NewReader(life), east, func(string, record.Batch) error { return failure })
	assert.ErrorIs(t, err, failure)
	_, err = Read(iotest.ErrReader(failure), east, nil)
	assert.ErrorIs(t, err, failure)
}
