package adhoc

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/store"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

// A new engine may bring a function that reaches outside. This fails until it is refused or listed as harmless.
func TestEveryFunctionOfTheEngineHasBeenJudged(t *testing.T) {
	text, err := os.ReadFile("testdata/harmless.txt")
	require.NoError(t, err)
	harmless := strings.Split(string(text), "\n")

	db, err := store.OpenEmbedded(storetest.Engine(t), "system")
	require.NoError(t, err)
	defer db.Close()
	type function struct{ name, original, category string }
	functions, err := store.Select(t.Context(), db, `
		SELECT called.name, original.name, original.categories
		FROM functions AS called
		JOIN functions AS original ON original.name = if(called.alias_to = '', called.name, called.alias_to)`,
		nil, func(f *function) []any { return []any{&f.name, &f.original, &f.category} })
	require.NoError(t, err)
	require.NotEmpty(t, functions)

	var unjudged []function
	for _, f := range functions {
		refused := reachingFunctions.MatchString(f.name) || serverFunctions.MatchString(f.name)
		if !refused && !slices.Contains(harmless, f.original) && !slices.Contains(harmless, "category "+f.category) {
			unjudged = append(unjudged, f)
		}
	}
	require.Empty(t, unjudged)
}
