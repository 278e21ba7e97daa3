package render

import (
	"bytes"
	_ "embed"
	"regexp"
	"strings"
	"text/template"

	"github.com/fleetline/fleetline/services/internal/terminal"
)

//go:embed report.md.tmpl
var markdownSource string

var markdownLayout = template.Must(template.New("report").Funcs(functions).Funcs(template.FuncMap{
	"code": code,
	// In a table a bar ends the cell, even within a code span.
	"cell":  func(text string) string { return strings.ReplaceAll(code(text), "|", `\|`) },
	"prose": func(text string) string { return markup.ReplaceAllStringFunc(terminal.Line(text), escapeLast) },
	"link": func(address, id string) string {
		if address == "" {
			return id
		}
		return "[" + id + "](<" + address + ">)"
	},
}).Parse(markdownSource))

var (
	backticks = regexp.MustCompile("`+")
	markup    = regexp.MustCompile("[][\\\\`*_<>|~&!#$@]|://|(?i:www)\\.")
)

// escapeLast also breaks what would become a link by itself.
func escapeLast(mark string) string { return mark[:len(mark)-1] + `\` + mark[len(mark)-1:] }

// code makes a code span, in which nothing is markup, a link or a mention.
func code(text string) string {
	if text == "" {
		return "–"
	}
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	if text = terminal.Line(text); fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

func writeMarkdown(out *bytes.Buffer, d Document) error { return markdownLayout.Execute(out, d) }
