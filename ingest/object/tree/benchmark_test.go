package tree

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/wI2L/jsondiff"
)

// BenchmarkCodec sets each step of an update beside the plain call that could replace it. BenchmarkUpdate in tests/bench has the whole.
func BenchmarkCodec(b *testing.B) {
	file, err := os.ReadFile("testdata/pod.json")
	require.NoError(b, err)
	before, err := Decode(file)
	require.NoError(b, err)
	after, _ := Decode(file)
	Get[Map](after, "status")["phase"], Get[Map](after, "metadata")["resourceVersion"] = "Failed", "2"
	oldText, _ := Encode(before)
	newText, _ := Encode(after)
	shared, _ := DecodeBeside(oldText, after, newText)

	run := func(name string, step func() (any, error)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := step(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("encode/standard", func() (any, error) { return json.Marshal(before) })
	run("encode/Encode", func() (any, error) { return Encode(before) })
	run("decode/standard", func() (object any, err error) {
		decoder := json.NewDecoder(bytes.NewReader(oldText))
		decoder.UseNumber()
		err = decoder.Decode(&object)
		return object, err
	})
	run("decode/Decode", func() (any, error) { return Decode(oldText) })
	run("decode/DecodeBeside", func() (any, error) { return DecodeBeside(oldText, after, newText) })
	run("patch/whole", func() (any, error) { return jsondiff.CompareWithoutMarshal(shared, after) })
	run("patch/Differences", func() (any, error) { return jsondiff.CompareWithoutMarshal(Differences(shared, after)) })
}
