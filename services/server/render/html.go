package render

import (
	"bytes"
	_ "embed"
	"html/template"
)

//go:embed report.html
var htmlSource string

// Policy is the content security policy of the HTML report, which has no script and loads nothing.
const Policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"

var htmlLayout = template.Must(template.New("report").Funcs(functions).Funcs(template.FuncMap{
	"policy": func() string { return Policy },
	"share":  func(part, whole float64) int { return int(100 * part / max(whole, 1)) },
	"linked": func(link, text, id string) map[string]string {
		return map[string]string{"Link": link, "Text": text, "ID": id}
	},
}).Parse(htmlSource))

func writeHTML(out *bytes.Buffer, d Document) error { return htmlLayout.Execute(out, d) }
