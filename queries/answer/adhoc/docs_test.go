package adhoc_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/answer/adhoc"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func manual(t *testing.T) string {
	text, err := os.ReadFile("../../../docs/reference/sql.md")
	require.NoError(t, err)
	return string(text)
}

var update = flag.Bool("update", false, "write docs/reference/views.md from the schema")

const referenceHead = `# Views

What [SQL](sql.md) can read. This page is made from the comments in the database, which ` + "`DESCRIBE`" + ` shows too.
`

func TestTheReferenceIsMadeFromTheCommentOnEveryColumn(t *testing.T) {
	views, err := adhoc.Schema(t.Context(), storetest.Open(t))
	require.NoError(t, err)
	plainType := strings.NewReplacer("LowCardinality(String)", "String", "(6, 'UTC')", "", "('UTC')", "")
	var page strings.Builder
	page.WriteString(referenceHead)
	for _, view := range views {
		require.NotEmpty(t, view.Comment, view.Name)
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n| column | type | meaning |\n| --- | --- | --- |\n", view.Name, view.Comment)
		for _, column := range view.Columns {
			require.NotEmpty(t, column.Comment, "%s.%s", view.Name, column.Name)
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", column.Name, plainType.Replace(column.Type), column.Comment)
		}
	}
	const path = "../../../docs/reference/views.md"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page.String()), 0o600))
	}
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, page.String(), string(written), "run go test ./queries/answer/adhoc -update")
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
