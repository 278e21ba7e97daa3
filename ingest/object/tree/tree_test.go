package tree

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadingFieldsOfAnyShape(t *testing.T) {
	object, err := Decode([]byte(`{"big": 9007199254740993, "mixed": ["a", 1, "b"], "text": "x",
		"zoned": "2026-03-02T12:00:00.1234567+02:00", "zero": "0001-01-01T00:00:00Z", "word": "null"}`))
	require.NoError(t, err)

	assert.Equal(t, int64(9007199254740993), Int(object, "big"), "a float would round it")
	assert.Equal(t, []string{"a", "b"}, Strings(object, "mixed"))
	assert.Empty(t, String(object, "text", "below"))
	assert.Zero(t, Int(object, "text"))
	assert.Equal(t, time.Date(2026, 3, 2, 10, 0, 0, 123456000, time.UTC), Time(object, "zoned"))
	assert.Zero(t, Time(object, "zero"))
	assert.Zero(t, Time(object, "word"))
}
