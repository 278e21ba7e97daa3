// Package manual runs the commands on the manual's pages, and compares what they print with what the pages show.
//
// A page may have two kinds of code block. In a `console` block, a command follows "$ ", and its output follows the command.
// A `yaml` block begins with a comment that names a file, and becomes that file. Any other block is an error.
package manual

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// Step is a command with the output that the page shows for it.
type Step struct {
	// Place is the page and the line.
	Place   string
	Command string
	Shown   []string
}

func parseMarkdown(source []byte) ast.Node {
	return goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
}

// Prose may name a command, but one with arguments belongs in a block, where it is run.
var inlineCommand = regexp.MustCompile(`^(\S*fleetline\S*|kubectl|oc|helm|make) \S+ \S`)

// Steps returns all that a page asks its reader to type.
func Steps(name string, source []byte) (steps []Step, err error) {
	place := func(offset int) string {
		return fmt.Sprint(name, ":", 1+strings.Count(string(source[:offset]), "\n"))
	}
	err = ast.Walk(parseMarkdown(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.CodeSpan:
			if code := plainText(node, source); inlineCommand.MatchString(code) {
				return ast.WalkStop, fmt.Errorf("%s: `%s` would not be run; put it in a console block", name, code)
			}
		case *ast.CodeBlock, *ast.HTMLBlock:
			return ast.WalkStop, fmt.Errorf("%s: this block would not be run; use a console block", place(node.Lines().At(0).Start))
		case *ast.FencedCodeBlock:
			if node.Lines().Len() == 0 {
				return ast.WalkStop, errors.New(name + " has an empty block")
			}
			more, err := blockSteps(node, source, place)
			steps = append(steps, more...)
			return ast.WalkContinue, err
		}
		return ast.WalkContinue, nil
	})
	if err == nil && len(steps) == 0 {
		err = errors.New(name + " has no commands")
	}
	return steps, err
}

var fileName = regexp.MustCompile(`^# ([\w.-]+\.yaml)\n`)

func blockSteps(block *ast.FencedCodeBlock, source []byte, place func(offset int) string) (steps []Step, err error) {
	lines, language := block.Lines(), string(block.Language(source))
	whole, start := string(lines.Value(source)), place(lines.At(0).Start)
	if file := fileName.FindStringSubmatch(whole); language == "yaml" && file != nil {
		return []Step{{Place: start, Command: "cat >" + file[1] + " <<'EOF'\n" + whole + "EOF"}}, nil
	}
	if language != "console" || !strings.HasPrefix(whole, "$ ") {
		return nil, fmt.Errorf(`%s: this block would not be run; use a console block that begins with "$ "`, start)
	}
	continued := false
	for _, segment := range lines.Sliced(0, lines.Len()) {
		line := strings.TrimRight(string(segment.Value(source)), "\n")
		command, prompted := strings.CutPrefix(line, "$ ")
		switch last := len(steps) - 1; {
		case continued:
			steps[last].Command += "\n" + line
		case prompted:
			steps = append(steps, Step{Place: place(segment.Start), Command: command})
		default:
			steps[last].Shown = append(steps[last].Shown, line)
			continue
		}
		continued = strings.HasSuffix(line, `\`) || strings.HasSuffix(line, "|")
	}
	return steps, nil
}

func plainText(node ast.Node, source []byte) string {
	var plain strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if leaf, is := child.(*ast.Text); is {
			plain.Write(leaf.Value(source))
		}
		plain.WriteString(plainText(child, source))
	}
	return plain.String()
}
