package tree

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	f.Add([]byte(`{"b":[1,2.50,12345678901234567890,true,null,{},[]],"a":{"größe <&>":"\u2028\n\"\\\u007f"},"b":"again"}`))
	f.Add([]byte(`{"cut":[`))
	f.Add([]byte("\b\f\x00\x1f\x7f\u2028\u2029\xe2\x80<&>\U0001F600"))
	f.Add([]byte("{\"\\\"a\\n\":[0,10,-0,1e3,\"\xff\",\"\\ud800\"]}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		// Stored bytes and their hashes depend on the spelling of any text, valid or not.
		raw := Map{string(text): string(text), "a": []any(nil), "b": Map(nil)}
		wantRaw, _ := json.Marshal(raw)
		encodedRaw, err := Encode(raw)
		require.NoError(t, err)
		require.Equal(t, string(wantRaw), string(encodedRaw))

		var want Map
		standard := json.NewDecoder(bytes.NewReader(text))
		standard.UseNumber()
		refusal := standard.Decode(&want)
		object, err := Decode(text)
		if refusal != nil {
			require.Nil(t, object)
			return
		}
		require.NoError(t, err)
		require.Equal(t, want, object)
		wantText, _ := json.Marshal(want)
		encoded, err := Encode(object)
		require.NoError(t, err)
		require.Equal(t, string(wantText), string(encoded))
	})
}

func TestAStreamEndsCleanlyOnlyBetweenObjects(t *testing.T) {
	const event = `{"type":"ADDED","object":{"a":[1,"b",{}]}}`
	for length := range len(event) {
		events := NewReader(strings.NewReader(event + "\n" + event[:length]))
		first, err := events.Next()
		require.NoError(t, err)
		require.Equal(t, "ADDED", first["type"])
		second, err := events.Next()
		require.Nil(t, second)
		require.ErrorIs(t, err, map[bool]error{true: io.EOF, false: io.ErrUnexpectedEOF}[length == 0], event[:length])
	}
}
