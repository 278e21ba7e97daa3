package command

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]Size{"512MiB": 512 << 20, "512Mi": 512 << 20, " 1.5 GB ": 1.5e9, "2gi": 2 << 30, "100": 100} {
		var size Size
		if assert.NoError(t, size.Set(text), text) {
			assert.Equal(t, want, size, text)
		}
	}
	for _, text := range []string{"", "1,5G", "-1G", "big", "9EiB", "1GiB2"} {
		assert.ErrorContains(t, new(Size).Set(text), "write a size", text)
	}
	assert.Equal(t, "4GiB", new(Size(4<<30)).String())
}
