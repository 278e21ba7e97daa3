package lookup

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const maxSuggestions = 5

// closest returns the few candidates that have a spelling like text, the likest first.
func closest(text string, spellings map[string][]string) []string {
	text = strings.ToLower(text)
	tolerance := min(3, 1+len(text)/5)
	distances := map[string]int{}
	for candidate, names := range spellings {
		for _, name := range names {
			name = strings.ToLower(name)
			distance := levenshtein.ComputeDistance(text, name)
			alike := distance <= tolerance || len(text) >= 3 && strings.Contains(name, text)
			// Two swapped letters are one slip, although they are two edits.
			alike = alike || distance == 2 && sameLetters(text, name)
			if best, seen := distances[candidate]; alike && (!seen || distance < best) {
				distances[candidate] = distance
			}
		}
	}
	ranked := slices.SortedFunc(maps.Keys(distances), func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b))
	})
	return ranked[:min(len(ranked), maxSuggestions)]
}

// Closest returns the few names that are spelt like text, the likest first.
func Closest(text string, names []string) []string {
	spellings := map[string][]string{}
	for _, name := range names {
		spellings[name] = []string{name}
	}
	return closest(text, spellings)
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
}
