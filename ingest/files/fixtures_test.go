package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/fleetline/fleetline/ingest/files/archive"
	"github.com/fleetline/fleetline/schema/record"
)

const eventTable = `NAMESPACE   LAST SEEN   TYPE      REASON    OBJECT      MESSAGE
shop        104s        Warning   BackOff   pod/web-0   Back-off restarting größe
shop        21m         Normal    Pulled    pod/web-0   Pulled
`

const description = `Name:         web-0
Namespace:    shop
Containers:
  web:
    Image:  web
Events:
  Type     Reason     Age                  From     Message
  ----     ------     ----                 ----     -------
  Warning  Unhealthy  50s (x6 over 4m45s)  kubelet  Probe failed
`

func configMap(name string) string {
	return fmt.Sprintf(`{"apiVersion":"v1","data":{"script":"größe\n$ kubectl get pods\n`+"```"+`\n"},"kind":"ConfigMap",`+
		`"metadata":{"creationTimestamp":"2026-03-02T09:00:00Z","name":%q,"namespace":"shop","resourceVersion":"7","uid":"u-%[1]s"}}`+"\n",
		name)
}

func listOf(kind string, items ...string) string {
	return `{"apiVersion":"v1","items":[` + strings.ReplaceAll(strings.Join(items, ","), "\n", "") + `],"kind":"` + kind + "\"}\n"
}

func asYAML(t testing.TB, text string) string {
	converted, err := yaml.JSONToYAML([]byte(text))
	require.NoError(t, err)
	return string(converted)
}

// entry is an audit entry of second n for the ConfigMap settings. rest holds further fields, which override the usual ones.
func entry(n int, verb, rest string) string {
	return fmt.Sprintf(`{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"RequestResponse",`+
		`"auditID":"id-%d","stage":"ResponseComplete","verb":%q,"user":{"username":"jo"},`+
		`"objectRef":{"resource":"configmaps","namespace":"shop","name":"settings","apiVersion":"v1"},"responseStatus":{"code":200},`+
		`"requestReceivedTimestamp":%q,"stageTimestamp":%[3]q%s}`+"\n", n, verb, second(n).Format(time.RFC3339), rest)
}

func response(version int, metadata string) string {
	return fmt.Sprintf(`,"responseObject":{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"settings",`+
		`"namespace":"shop","uid":"u1","resourceVersion":"%d"%s},"data":{"größe":"%[1]d"}}`, version, metadata)
}

var auditLog = entry(1, "create", response(1, "")) + entry(2, "patch", response(2, "")) + entry(3, "get", "")

func tarOf(t testing.TB, members map[string]string) string {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		require.NoError(t, writer.WriteHeader(&tar.Header{Name: name, Size: int64(len(members[name])), Mode: 0o644}))
		_, err := io.WriteString(writer, members[name])
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return buffer.String()
}

func zipOf(t testing.TB, members map[string]string) string {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, err := writer.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(member, members[name])
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return buffer.String()
}

func readFolder(t *testing.T, members map[string]string, modified time.Time, options Options) (map[string]record.Batch, Summary, error) {
	folder := fstest.MapFS{}
	for name, text := range members {
		folder[name] = &fstest.MapFile{Data: []byte(text), ModTime: modified}
	}
	clusters := map[string]record.Batch{}
	summary, err := ReadAll(func(visit archive.Visit) error {
		return archive.WalkFolder(folder, func(r io.Reader) io.Reader { return r }, visit)
	}, options, collect(t, clusters))
	return clusters, summary, err
}

func collect(t *testing.T, clusters map[string]record.Batch) Emit {
	return func(cluster string, records record.Batch) error {
		require.NoError(t, errors.Join(record.CheckClusterName(cluster), records.Validate()))
		all := clusters[cluster]
		all.Append(records)
		clusters[cluster] = all
		return nil
	}
}

func eastAt(at time.Time) Options {
	options := east
	options.At = at
	return options
}

func outline(s Summary) []any { return []any{s.Format, s.Clusters, s.Changes, s.Since, s.Until} }
