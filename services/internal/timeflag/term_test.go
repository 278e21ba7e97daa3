package timeflag

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"30d": "30d", "720h": "30d", "25h": "2d", "6 Weeks": "42d", "13mo": "396d", "13 months": "396d",
		"1y": "366d", " Forever ": "forever",
	} {
		var term Term
		if assert.NoError(t, term.Set(text), text) {
			assert.Equal(t, want, term.String(), text)
		}
	}
	for _, text := range []string{"", "0", "0d", "30", "13m", "-1d", "1.5d", "101y", "never"} {
		assert.ErrorContains(t, new(Term).Set(text), "write a time", text)
	}
}
