package store

import (
	"cmp"
	"io/fs"
	"strings"
	"text/template"
)

// fragments are the pieces of SQL that several packages share.
var fragments = template.FuncMap{
	"changeColumns": func() string { return ChangeColumns },
	"eventColumns":  func() string { return EventColumns },
	// The occurrences of Events that another record dates better, as (cluster, uid, microseconds).
	"repeatedOccurrences": func() string {
		return "SELECT cluster, key, arrayJoin(times) FROM event_repeats FINAL WHERE NOT withdrawn"
	},
}

// ParseSQL parses a package's .sql files as templates, so that one may include another, and returns the function that gives
// one's text. Its dot is the variant, if there is one: a choice or a condition of ours. A user's text belongs in Params.
func ParseSQL(files fs.FS) func(name string, variant ...any) string {
	parsed := template.Must(template.New("").Funcs(fragments).ParseFS(files, "*.sql"))
	return func(name string, variant ...any) string {
		var text strings.Builder
		if err := parsed.ExecuteTemplate(&text, name, cmp.Or(variant...)); err != nil {
			panic(err) // The files are embedded, so this is a bug.
		}
		return text.String()
	}
}
