// Package recipe holds named queries for common questions. Each is a .sql file here, which begins with
// a comment that says what it asks, and one for each parameter: "-- name = default", or "-- name" if it has none.
package recipe

import (
	"embed"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync"
)

//go:embed *.sql
var files embed.FS

// Recipe is a query that users can run by name, or start from.
type Recipe struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	SQL   string `json:"sql"`
	// Params has the default of each parameter, which is null if one must be given.
	Params map[string]*string `json:"params"`
}

var paramLine = regexp.MustCompile(`(?m)^-- (\w+)( =(.*))?$`)

// All lists the recipes by name.
var All = sync.OnceValue(func() (all []Recipe) {
	entries, _ := files.ReadDir(".") // Embedded files are always there.
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		title, _, _ := strings.Cut(strings.TrimPrefix(string(text), "-- "), "\n")
		r := Recipe{Name: strings.TrimSuffix(entry.Name(), ".sql"), Title: title, Params: map[string]*string{}}
		for _, line := range paramLine.FindAllStringSubmatch(string(text), -1) {
			if r.Params[line[1]] = nil; line[2] != "" {
				r.Params[line[1]] = new(strings.TrimSpace(line[3]))
			}
		}
		r.SQL = string(text)
		all = append(all, r)
	}
	return all
})

// Named returns one recipe.
func Named(name string) (Recipe, error) {
	var names []string
	for _, r := range All() {
		if names = append(names, r.Name); r.Name == name {
			return r, nil
		}
	}
	return Recipe{}, fmt.Errorf("there is no recipe %q; choose one of %s", name, strings.Join(names, ", "))
}

// With adds the recipe's defaults to some parameters.
func (r Recipe) With(given map[string]string) map[string]string {
	params := map[string]string{}
	for name, value := range r.Params {
		if value != nil {
			params[name] = *value
		}
	}
	maps.Copy(params, given)
	return params
}
