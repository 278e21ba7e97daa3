package live

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
	"github.com/fleetline/fleetline/tests/support/shared"
)

var (
	canary   = regexp.MustCompile(`ANARY\d\d|\b90817263\b|p90817263`)
	inBase64 = regexp.MustCompile(`[A-Za-z0-9+/]{8,}`)
)

func canariesIn(text string) map[string]bool {
	for _, encoded := range inBase64.FindAllString(strings.ReplaceAll(text, `\n`, " "), -1) {
		if decoded, _ := base64.RawStdEncoding.DecodeString(encoded); canary.Match(decoded) {
			text += " " + string(decoded)
		}
	}
	found := map[string]bool{}
	for _, name := range canary.FindAllString(text, -1) {
		found[name] = true
	}
	return found
}

func unzip(t *testing.T, body []byte) string {
	reader, err := zstd.NewReader(nil)
	require.NoError(t, err)
	defer reader.Close()
	text, err := reader.DecodeAll(body, nil)
	require.NoError(t, err)
	return string(text)
}

// contents returns all that has passed through the pipeline as text, by where it lies.
func (p *pipeline) contents(t *testing.T) map[string]string {
	places := map[string]string{}
	for _, message := range p.drain(t) {
		places["the stream"] += fmt.Sprintln(message.Subject, message.Header, unzip(t, message.Data))
	}
	for _, table := range storetest.Rows(t, p.db,
		"SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%MergeTree'") {
		places["the database"] += strings.Join(storetest.Rows(t, p.db, "SELECT * FROM "+table), "\n")
	}
	places["an export"] = binary.Output(t, "export", "--server", p.serve.URL)
	return places
}

// spoolText unpacks a spool's batches and the objects' last versions.
func spoolText(t *testing.T, data string) string {
	paths, err := filepath.Glob(filepath.Join(data, "spool-ship", "*.db"))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	db, err := bolt.Open(paths[0], 0, &bolt.Options{ReadOnly: true})
	require.NoError(t, err)
	defer db.Close()
	var text strings.Builder
	require.NoError(t, db.View(func(tx *bolt.Tx) error {
		return tx.ForEach(func(bucket []byte, entries *bolt.Bucket) error {
			return entries.ForEach(func(key, value []byte) (err error) {
				if string(bucket) == "bodies" {
					value = []byte(unzip(t, value))
				} else if strings.HasPrefix(string(key), "object/") && !strings.HasPrefix(string(key), "object/Event/") {
					_, content, _ := strings.Cut(string(value[9:]), "\x00")
					value, err = s2.Decode(nil, []byte(content))
				}
				fmt.Fprintln(&text, string(key), string(value))
				return err
			})
		})
	}))
	return text.String()
}

// plantAll creates a file's objects, with what an API server requires of them.
func plantAll(t *testing.T, admin *controlplane.Client, text []byte) (objects []*controlplane.Object) {
	var list unstructured.UnstructuredList
	require.NoError(t, yaml.Unmarshal(text, &list))
	for _, item := range list.Items {
		if kind := item.GroupVersionKind(); strings.Contains(kind.Group, ".") {
			admin.InstallCRD(kind.Group, kind.Kind, controlplane.Namespaced)
			item.SetAPIVersion(kind.Group + "/v1")
		} else if kind.Kind == "Job" {
			pod := item.Object["spec"].(map[string]any)["template"].(map[string]any)["spec"].(map[string]any)
			pod["restartPolicy"], pod["containers"].([]any)[0].(map[string]any)["image"] = "Never", "none"
		}
		item.SetUID("")
		item.SetResourceVersion("")
		manifest, err := json.Marshal(item.Object)
		require.NoError(t, err)
		objects = append(objects, admin.Create(string(manifest)))
	}
	return objects
}

func TestNoCredentialIsStored(t *testing.T) {
	for name, planted := range map[string]int{"credentials.yaml": 67, "credentials.json": 26} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", name)
			if name == "credentials.json" {
				path = shared.Path(t, "cases/"+name)
			}
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Len(t, canariesIn(string(text)), planted)

			plane := controlplane.Start(t, controlplane.Options{})
			admin := plane.As(t, "admin")
			create(admin, "v1", "Namespace", "name: shop")
			create(admin, "v1", "ServiceAccount", "name: default, namespace: shop")
			objects := plantAll(t, admin, text)
			p, data := startPipeline(t), t.TempDir()
			shipper := p.ship(t, plane, "--data", data, "--log-level", "debug")
			p.await(t, objects[0])
			logs := shipper.Stop().Stderr
			imported := binary.Run(t, "import", "--server", p.serve.URL, "--cluster", "from-a-file", "--log-level", "debug", path)
			require.Zero(t, imported.Status, imported.Stderr)

			places := p.contents(t)
			places["the spool"] = spoolText(t, data)
			for place, text := range places {
				assert.Empty(t, canariesIn(text), place)
				for _, object := range objects {
					assert.True(t, strings.Contains(text, string(object.GetUID())), "%s lacks %s", place, object.GetName())
				}
			}
			assert.Empty(t, canariesIn(logs+imported.Stdout+imported.Stderr+p.serve.Stderr()), "the logs")
		})
	}
}

func TestAnOwnerOptsValuesInAndOutAgain(t *testing.T) {
	plane := controlplane.Start(t, controlplane.Options{})
	admin, p, data := plane.As(t, "admin"), startPipeline(t), t.TempDir()
	settings := create(admin, "v1", "ConfigMap", "name: settings, namespace: default",
		"data: {LOG_FORMAT: logfmt, LOG_URL: 'https://app:CANARY01@logs', motto: CANARY02}")
	for step, keep := range []bool{false, true, false} {
		flags := []string{"--data", data}
		if keep {
			flags = append(flags, "--keep-values", "cm/default/LOG_*")
		}
		shipper := p.ship(t, plane, flags...)
		p.await(t, admin.Patch(settings, fmt.Sprintf(`data: {step: "%d"}`, step)))
		shipper.Stop()

		shown := binary.Output(t, "history", "cm/settings", "--at", "now", "--server", p.serve.URL)
		assert.Contains(t, shown, fmt.Sprintf(`step: "%d"`, step))
		assert.Equal(t, keep, strings.Contains(shown, "LOG_FORMAT: logfmt"), shown)
		assert.Equal(t, keep, strings.Contains(shown, "@logs"), shown)
		assert.Empty(t, canariesIn(shown))
	}
}
