// Package queries has only the tests that hold for all the packages below it.
package queries

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The compiler cannot see a wrong name in a call of sqlFile, or a file that nothing uses.
func TestSQLFilesAndTheirNamesAgree(t *testing.T) {
	sqlName := regexp.MustCompile(`"(\w+\.sql)"`)
	named, present := map[string]bool{}, map[string]bool{}
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case file == "answer/adhoc/recipe":
			// Users name those.
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(file, "_test.go"):
			return nil
		case path.Ext(file) == ".sql":
			present[file] = true
		}
		text, err := os.ReadFile(file)
		for _, match := range sqlName.FindAllStringSubmatch(string(text), -1) {
			named[path.Join(path.Dir(file), match[1])] = true
		}
		return err
	}))
	require.NotEmpty(t, present)
	assert.Equal(t, present, named)
}
