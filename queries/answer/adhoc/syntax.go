package adhoc

import (
	"regexp"
	"strings"
)

// syntaxNode is a node of the engine's syntax tree.
type syntaxNode struct {
	kind string
	// text is what follows the kind: a name or a literal, and then any alias.
	text     string
	children []*syntaxNode
}

// name is the name of a function, a table or an identifier.
func (n *syntaxNode) name() string {
	name, _, _ := strings.Cut(n.text, " (alias ")
	return name
}

// firstArgument returns an empty node for a call without arguments.
func (n *syntaxNode) firstArgument() *syntaxNode {
	if len(n.children) == 0 || len(n.children[0].children) == 0 {
		return &syntaxNode{}
	}
	return n.children[0].children[0]
}

var childCount = regexp.MustCompile(` \(children \d+\)$`)

// parseTree reads the output of EXPLAIN AST, which has a line for each node, indented by its depth.
func parseTree(lines []string) (*syntaxNode, error) {
	path := []*syntaxNode{{}}
	for _, line := range lines {
		content := strings.TrimLeft(line, " ")
		depth := len(line) - len(content)
		if depth >= len(path) {
			return nil, refuse("its syntax tree cannot be checked")
		}
		n := &syntaxNode{}
		n.kind, n.text, _ = strings.Cut(childCount.ReplaceAllString(content, ""), " ")
		path[depth].children = append(path[depth].children, n)
		path = append(path[:depth+1], n)
	}
	if len(path[0].children) != 1 {
		return nil, refuse("its syntax tree cannot be checked")
	}
	return path[0].children[0], nil
}

// The formatter leaves no comments, and quotes in these two ways only.
var token = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|` + "`(?:[^`\\\\]|\\\\.)*`" + `|\w+`)

// words returns the keywords and names of a formatted query, the quoted names with their quotes.
func words(formatted string) []string {
	var found []string
	for _, word := range token.FindAllString(formatted, -1) {
		if word[0] != '\'' {
			found = append(found, word)
		}
	}
	return found
}
