package document

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/files/paste"
)

type format func(io.Reader, int) Sequence

func names(read format, text string) (found []string, failure error) {
	for doc, err := range read(strings.NewReader(text), 1) {
		if err != nil {
			return found, err
		}
		found = append(found, fmt.Sprintf("%d %s%s %s", doc.Line, doc.Kind, doc.Get("kind"), doc.Get("metadata.name")))
	}
	return found, nil
}

var shapes = []struct {
	read format
	text string
	want []string
}{
	{JSON, "{\"kind\":\"A\",\"metadata\":{\"name\":\"a\"}}\n\n{\"kind\":\"B\",\"items\":[1]}", []string{"1 A a", "3 B "}},
	{JSON, "[\n{\"kind\":\"A\"},\n{\"kind\":\"B\"}]", []string{"2 A ", "3 B "}},
	{JSON, `{"apiVersion":"v1","items":[{"metadata":{"name":"a"}}],"kind":"PodList"}`, []string{"1 Pod a"}},
	{JSON, `{"kind":"List","items":[{"kind":"PodList","apiVersion":"v1","items":[{"metadata":{"name":"a"}}]}]}`, []string{"1 Pod a"}},
	{JSON, `{"kind":"PodList","items":null} []`, []string{"1  ", "1  "}},
	{YAML, "# one\nkind: A\n---\n\n---\nkind: B\nnote: |\n  ---\n  kind: C\n...\n", []string{"2 A ", "6 B "}},
	{YAML, "apiVersion: v1\nkind: A\napiVersion: v1\nkind: B\n", []string{"1 A ", "3 B "}},
	{
		YAML, "apiVersion: v1\nitems:\n- metadata:\n    name: a\n    list:\n    - x\n- metadata:\n    name: b\nkind: PodList\n",
		[]string{"3 Pod a", "7 Pod b"},
	},
	{YAML, "- kind: A\n- kind: B\n", []string{"1 A ", "2 B "}},
	{YAML, "kind: A\n    metadata:\n      name: a\n", []string{"1 A a"}},
	{YAML, "apiVersion: v1\nitems: []\nkind: List\n", []string{"1  "}},
}

func TestShapes(t *testing.T) {
	for _, c := range shapes {
		found, err := names(c.read, c.text)
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, found, c.text)
	}
}

func TestAListMayBeLongerThanADocument(t *testing.T) {
	padding, count := strings.Repeat("x", 1<<18), 4*MaxBytes>>20+8
	for want, text := range map[string]struct {
		read format
		text string
	}{
		fmt.Sprint(count+1, " Pod a"): {
			JSON, "{\"items\":[\n" + strings.Repeat(`{"kind":"Pod","metadata":{"name":"a"},"x":"`+padding+"\"},\n",
				count) + `null],"kind":"List"}`,
		},
		fmt.Sprint(3*count, " Pod a"): {
			YAML, "apiVersion: v1\nitems:\n" + strings.Repeat("- kind: Pod\n  metadata: {name: a}\n  x: "+padding+"\n",
				count) + "kind: List\n",
		},
	} {
		found, err := names(text.read, text.text)
		require.NoError(t, err)
		assert.Equal(t, want, found[count-1])
	}
}

func TestFaults(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := range 30 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct {
		read       format
		text, want string
		kept       int
	}{
		{JSON, "{\"items\":[\n{\"kind\":\"A\"},\n{\"kind\":", "line 3: the file is cut short", 1},
		{JSON, "{\"items\":[\n{\"kind\":\"A\"}\n],\n", "line 4: the file is cut short", 1},
		{JSON, strings.Repeat(`{"a":`, MaxDepth+1) + "1" + strings.Repeat("}", MaxDepth+1), "limit of 500 levels", 0},
		{JSON, strings.Repeat(`{"a":`, 1_000_000), "limit of 500 levels", 0},
		{YAML, "kind: A\na: " + strings.Repeat("[", 1_000_000), "limit of 500 levels", 0},
		{YAML, "kind: A\n---\nkind: B\nlist: [\n  1,\n", "line 5: this is not YAML, or it is cut short", 1},
		{
			YAML, "apiVersion: v1\nitems:\n- kind: A\n- kind: B\n  metadata:\n    na",
			"line 6: the file is cut short here, since its list ends without a kind", 1,
		},
		{YAML, "kind: A\nmetadata:\nname: a\n", "line 3: the YAML has lost its indentation", 0},
		{YAML, "apiVersion: v1\nitems:\n- apiVersion: v1\nkind: A\nmetadata:\nname: a\n", "line 6: the YAML has lost its indentation", 0},
		{YAML, "kind: A\nspec:\n  a: 1\n  a: 2\n", "line 4: this is not YAML", 0},
		{YAML, "kind: A\nname: gr\xf6\n", "line 2: the text is not UTF-8", 0},
		{YAML, "kind: A\na: |\n" + strings.Repeat("  "+strings.Repeat("x", 1000)+"\n", 2*MaxBytes/1000), "limit of 16 MiB", 0},
		{YAML, laughs, "excessive aliasing", 0},
	} {
		found, err := names(c.read, c.text)
		assert.ErrorContains(t, err, c.want)
		assert.Len(t, found, c.kept, c.want)
	}
}

func fuzz(f *testing.F, read format) {
	for _, c := range shapes {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for doc, err := range read(strings.NewReader(text), 1) {
			if fault := new(paste.Fault); err != nil {
				require.ErrorAs(t, err, &fault)
				doc.Line = fault.Line
			}
			require.True(t, doc.Text == nil || json.Valid(doc.Text), "%q", doc.Text)
			require.True(t, doc.Line >= 1 && doc.Line <= strings.Count(text, "\n")+2, "line %d", doc.Line)
		}
	})
}

func FuzzJSON(f *testing.F) { fuzz(f, JSON) }
func FuzzYAML(f *testing.F) { fuzz(f, YAML) }
