package adhoc_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/adhoc"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func manual(t *testing.T) string {
	text, err := os.ReadFile("../../docs/sql.md")
	require.NoError(t, err)
	return string(text)
}

func TestTheManualHasEveryColumnOfEveryView(t *testing.T) {
	documented := map[string][]string{}
	for _, section := range regexp.MustCompile(`(?m)^### ([a-z_]+)\n(?:(?:[^#\n].*)?\n)*`).FindAllStringSubmatch(manual(t), -1) {
		for _, cell := range regexp.MustCompile("(?m)^\\| `([^|]+)` \\|").FindAllStringSubmatch(section[0], -1) {
			documented[section[1]] = append(documented[section[1]], strings.Split(cell[1], "`, `")...)
		}
	}

	db, actual := storetest.Open(t), map[string][]string{}
	views, err := adhoc.Run(t.Context(), db, "SHOW TABLES", adhoc.DefaultLimits)
	require.NoError(t, err)
	for _, row := range views.Rows {
		var view struct{ Name string }
		require.NoError(t, json.Unmarshal(row, &view))
		result, err := adhoc.Run(t.Context(), db, "SELECT * FROM "+view.Name, adhoc.DefaultLimits)
		require.NoError(t, err)
		for _, column := range result.Columns {
			actual[view.Name] = append(actual[view.Name], column.Name)
		}
	}
	require.Contains(t, actual, "changes")
	require.Equal(t, actual, documented)
}

func TestTheManualsExamplesRun(t *testing.T) {
	db := pods(t)
	examples := regexp.MustCompile("(?s)```sql\n(.*?)```|fleetline sql [^\"\n]*\"(.*?)\"").FindAllStringSubmatch(manual(t), -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		_, err := adhoc.Run(t.Context(), db, example[1]+example[2], adhoc.DefaultLimits)
		require.NoError(t, err, example[0])
	}
}

func TestTheManualGivesTheDefaultLimits(t *testing.T) {
	limits := adhoc.DefaultLimits
	for _, cells := range []string{
		fmt.Sprintf("| rows | %d,%03d |", limits.Rows/1000, limits.Rows%1000),
		fmt.Sprintf("| time | %.0f s |", limits.Time.Seconds()),
		fmt.Sprintf("| memory | %d GiB |", limits.MemoryBytes>>30),
		fmt.Sprintf("| size of the result | %d MiB |", limits.ResultBytes>>20),
		fmt.Sprintf("| length of the query | %d KiB |", adhoc.MaxQueryBytes>>10),
	} {
		require.Contains(t, manual(t), cells)
	}
}
