package cli_test

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/services/cli"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/shipper"
	"github.com/fleetline/fleetline/tests/support/binary"
)

var update = flag.Bool("update", false, "write docs/reference/commands.md from the commands")

const referenceHead = `# Commands

This page lists every command with its flags, as ` + "`--help`" + ` does. [Using the command line](cli.md) explains names, times, output
formats and exit status. A flag overrides its [environment variable](cli.md#environment-variables).

<!-- Generated from the commands. To update it, run: go test ./services/cli -run TestTheCommandReference -update -->
`

// The commands do not act on the variables of these flags.
var commandLineOnly = []string{"yes", "recipe", "services"}

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	page := reference(t)
	const path = "../../docs/reference/commands.md"
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o600))
	}
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, page, string(written), "run go test ./services/cli -run TestTheCommandReference -update")

	for _, variable := range []string{"HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "KUBECONFIG", "TMPDIR"} {
		t.Setenv(variable, "/elsewhere")
	}
	require.Equal(t, page, reference(t), "a default depends on the machine")
}

func TestTheHelpExplainsEveryTypeOfFinding(t *testing.T) {
	t.Parallel()
	help := binary.Output(t, "findings", "--help")
	for _, name := range finding.Types {
		assert.Regexp(t, `(?m)^  `+name+` +[A-Z].+\.$`, help)
	}
}

func reference(t *testing.T) string {
	var commands []*cobra.Command
	for _, root := range []*cobra.Command{cli.Root(), shipper.Root()} {
		// Some flags and commands are added only when the root runs.
		root.SetArgs([]string{"--help"})
		root.SetOut(io.Discard)
		require.Zero(t, command.Execute(root))
		commands = append(commands, family(root)...)
	}

	var page strings.Builder
	page.WriteString(referenceHead + "\n| Command | What it does |\n| --- | --- |\n")
	for _, cmd := range commands {
		require.NotEmpty(t, cmd.Short, cmd.CommandPath())
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s. |\n", cmd.CommandPath(), strings.ReplaceAll(cmd.CommandPath(), " ", "-"), cmd.Short)
	}
	for _, cmd := range commands {
		describeCommand(t, &page, cmd)
	}
	return page.String()
}

// family is a command and all under it.
func family(cmd *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		// The scripts for each shell are the library's, and their own help says how to load them.
		if child.IsAvailableCommand() && cmd.Name() != "completion" {
			commands = append(commands, family(child)...)
		}
	}
	return commands
}

func describeCommand(t *testing.T, page *strings.Builder, cmd *cobra.Command) {
	usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
	if !cmd.Runnable() {
		var names []string
		for _, child := range cmd.Commands() {
			names = append(names, child.Name())
		}
		if !cmd.HasParent() {
			names = []string{"COMMAND"}
		}
		usage += " " + strings.Join(names, "|")
	}
	fmt.Fprintf(page, "\n## %s\n\n    %s\n\n%s\n", cmd.CommandPath(), usage, prose(cmp.Or(cmd.Long, cmd.Short+".")))
	if cmd.HasExample() {
		fmt.Fprintf(page, "\nFor example:\n\n  %s\n", strings.ReplaceAll(cmd.Example, "\n", "\n  "))
	}
	describeFlags(t, page, "", cmd.LocalNonPersistentFlags())
	describeFlags(t, page, "Every `"+cmd.Name()+"` command takes these flags:\n\n", cmd.PersistentFlags())
}

var statedDefault = regexp.MustCompile(`^(.*) \(default: (.*)\)$`)

func describeFlags(t *testing.T, page *strings.Builder, introduction string, flags *pflag.FlagSet) {
	var rows []string
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden || len(f.Annotations[cobra.FlagSetByCobraAnnotation]) > 0 {
			return
		}
		value, meaning := pflag.UnquoteUsage(f)
		require.NotEmpty(t, meaning, f.Name)
		name, fallback, variable := strings.TrimSpace("--"+f.Name+" "+value), "", "`"+command.Variable(f.Name)+"`"
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if match := statedDefault.FindStringSubmatch(meaning); match != nil {
			meaning, fallback = match[1], prose(match[2])
		} else if !slices.Contains([]string{"", "0", "[]", "false"}, f.DefValue) {
			fallback = "`" + f.DefValue + "`"
		}
		if slices.Contains(commandLineOnly, f.Name) {
			variable = "none"
		}
		cells := []string{"`" + name + "`", prose(strings.ToUpper(meaning[:1])+meaning[1:]) + ".", fallback, variable}
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(cell, "|", `\|`)
		}
		rows = append(rows, "| "+strings.Join(cells, " | ")+" |\n")
	})
	if len(rows) > 0 {
		fmt.Fprintf(page, "\n%s| Flag | What it does | Default | Variable |\n| --- | --- | --- | --- |\n%s",
			introduction, strings.Join(rows, ""))
	}
}

var (
	// A span that is already code is matched first, so that it stays as it is.
	codeInProse = regexp.MustCompile("`[^`]*`|--[a-z-]+|[^\\s`]*[*~$][\\w*~/.'-]*")
	listInProse = regexp.MustCompile(`(?m)^  (\S+)  +`)
)

// prose turns help text into Markdown.
func prose(text string) string {
	quote := func(code string) string { return "`" + strings.Trim(code, "`") + "`" }
	text = codeInProse.ReplaceAllStringFunc(strings.TrimSpace(text), quote)
	return listInProse.ReplaceAllString(text, "- `$1`: ")
}
