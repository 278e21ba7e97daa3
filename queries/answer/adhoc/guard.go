package adhoc

import (
	"context"
	"slices"
	"strings"

	"github.com/fleetline/fleetline/schema/store"
)

// guard refuses a formatted query that could do more than read this database. The tree has the parameters' values in it.
func (r runner) guard(ctx context.Context, formatted string, params store.Params) error {
	if err := checkWords(words(formatted)); err != nil {
		return err
	}
	var lines []string
	err := r.db.Each(ctx, r.query("EXPLAIN AST SELECT * FROM "+subquery(formatted), params), func(row store.Row) error {
		var line string
		err := row.Scan(&line)
		lines = append(lines, line)
		return err
	})
	if err != nil {
		return err
	}
	tree, err := parseTree(lines)
	if err != nil {
		return err
	}
	s := engineContents{database: r.db.Database()}
	if err := r.db.Scan(ctx, sqlFile("contents.sql"), nil, []any{&s.otherDatabases, &s.tableFunctions}, nil); err != nil {
		return err
	}
	return s.check(tree)
}

// checkWords finds what the syntax tree would not show, or could not be asked for.
func checkWords(words []string) error {
	if len(words) == 0 || words[0] != "SELECT" && words[0] != "WITH" {
		return refuse("only SELECT, SHOW TABLES and DESCRIBE of one of Fleetline's views are allowed")
	}
	for i, word := range words {
		pair := strings.Join(words[i:min(i+2, len(words))], " ")
		switch {
		case pair == "INTO OUTFILE":
			return refuse("INTO OUTFILE is not allowed; redirect the output instead")
		case word == "FORMAT" && i == len(words)-2:
			return refuse("FORMAT is not allowed; choose the format with -o")
		case pair == "WITH TOTALS":
			return refuse("WITH TOTALS has no place in a result; use WITH ROLLUP")
		case strings.Contains(word, `\n`):
			// It would read as two nodes of the tree.
			return refuse("the name %s has a line break", word)
		case reachingFunctions.MatchString(strings.Trim(word, "`")):
			// Without parentheses too, since arrayMap and its like take a function by its bare name.
			return refuse("%s reaches beyond Fleetline's data; if that is an alias, choose another", word)
		}
	}
	return nil
}

// engineContents is what else the engine has.
type engineContents struct {
	database                       string
	otherDatabases, tableFunctions []string
}

// check judges names wherever they stand: IN takes a table as FROM does, also through an alias.
func (s engineContents) check(n *syntaxNode) error {
	switch {
	case n.kind == "Set":
		return refuse("SETTINGS is not allowed")
	case n.kind == "ColumnsApplyTransformer":
		return refuse("APPLY is not allowed; call the function on each column")
	case !slices.Contains(allowedNodes, n.kind):
		return refuse("it uses %s, which is no part of a plain SELECT", n.kind)
	case n.kind == "TableIdentifier" && strings.ContainsAny(strings.TrimPrefix(n.name(), s.database+"."), "./"),
		n.kind == "Identifier" && slices.ContainsFunc(s.otherDatabases, func(other string) bool {
			return strings.HasPrefix(n.text, other+".")
		}):
		return refuse("%s is outside Fleetline's database; SHOW TABLES lists the views", n.name())
	case n.kind == "Function":
		if err := s.checkCall(n); err != nil {
			return err
		}
	}
	for _, child := range n.children {
		if n.kind == "TableExpression" && child.kind == "Function" && !slices.Contains(generators, strings.ToLower(child.name())) {
			return refuseTableFunction(child)
		}
		if err := s.check(child); err != nil {
			return err
		}
	}
	return nil
}

func (s engineContents) checkCall(call *syntaxNode) error {
	name, first := strings.ToLower(call.name()), call.firstArgument()
	switch {
	case reachingFunctions.MatchString(name), serverFunctions.MatchString(name):
		return refuse("%s reaches beyond Fleetline's data", call.name())
	case name == "values" || name == "sqlstandardvalues":
		// A first argument that is text, or comes to text, is read as a list of columns.
		isRow := first.kind == "Function" && first.name() == "tuple" || first.kind == "Literal" && !strings.HasPrefix(first.text, "'")
		if !isRow && (first.kind != "Literal" || columnExpression.MatchString(first.text)) {
			return refuse("values must begin with a row, or with plain names and types like 'a String, b UInt8'")
		}
	case name == "format" && first.kind == "Literal" && strings.Contains(first.name(), "{"):
		// This is the text function. Its namesake among the table functions begins with the name of a format.
	case slices.Contains(s.tableFunctions, name) && !slices.Contains(generators, name):
		return refuseTableFunction(call)
	}
	return nil
}

func refuseTableFunction(call *syntaxNode) error {
	return refuse("the table function %s is not allowed; read from the views, numbers, generate_series or values", call.name())
}
