package tree

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	f.Add([]byte(`{"b":[1,2.50,12345678901234567890,true,null,{},[]],"a":{"größe <&>":"\u2028\n\"\\\u007f"},"b":"again"}`))
	f.Add([]byte(`{"cut":[`))
	f.Fuzz(func(t *testing.T, text []byte) {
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
