package manual

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/tests/support/binary"
)

// Root is the repository, as seen from a package directly under tests.
const Root = "../.."

// FleetPage needs clusters, so tests/install runs it.
const FleetPage = "docs/tasks/install-on-a-fleet.md"

// Read returns the steps of a page, given its path in the repository.
func Read(t testing.TB, page string) []Step {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(Root, page))
	require.NoError(t, err)
	steps, err := Steps(page, source)
	require.NoError(t, err)
	return steps
}

// Shell is a reader's terminal. Its folder looks like the repository, but what the commands write there is thrown away.
type Shell struct {
	Dir string
	// Addresses maps those on the page to the free ones that the test uses.
	Addresses map[string]string

	t       testing.TB
	env     []string
	exports string
}

// NewShell takes NAME=VALUE pairs for the environment.
func NewShell(t testing.TB, env ...string) *Shell {
	s := &Shell{Dir: t.TempDir(), Addresses: map[string]string{}, t: t, env: env}
	root, err := filepath.Abs(Root)
	require.NoError(t, err)
	require.NoError(t, os.Symlink(filepath.Dir(binary.Path(t)), filepath.Join(s.Dir, "bin")))
	for _, name := range []string{"Makefile", "deploy", "scripts", "tests"} {
		require.NoError(t, os.Symlink(filepath.Join(root, name), filepath.Join(s.Dir, name)))
	}
	return s
}

func (s *Shell) bash(command string) (binary.Command, []string) {
	script := s.exports + command
	for shown, actual := range s.Addresses {
		script = strings.ReplaceAll(script, shown, actual)
	}
	return binary.Command{Program: "bash", Env: s.env}, []string{"-e", "-o", "pipefail", "-c", `cd "$0"; ` + script, s.Dir}
}

func (s *Shell) asShown(printed string) string {
	for shown, actual := range s.Addresses {
		printed = strings.ReplaceAll(printed, actual, shown)
	}
	return printed
}

// Run runs a step to its end, and compares its output with the page.
func (s *Shell) Run(step Step) error {
	var result binary.Result
	printed := onTerminal(s.t, func(terminal string) {
		bash, args := s.bash("exec >" + terminal + " 2>&1\n" + step.Command)
		result = bash.Run(s.t, args...)
	})
	if strings.HasPrefix(step.Command, "export ") {
		s.exports += step.Command + "\n"
	}
	return step.Check(s.asShown(result.Stderr+printed), result.Status)
}

// Output runs a command that is not on the page, and requires success.
func (s *Shell) Output(command string) string {
	bash, args := s.bash(command)
	result := bash.Run(s.t, args...)
	require.Zero(s.t, result.Status, "%s: %s", command, result.Stderr)
	return result.Stdout
}

// Start starts a service that the page shows at an address, and returns once it listens.
func (s *Shell) Start(command, address string) *binary.Process {
	bash, args := s.bash("exec " + command)
	service := bash.Start(s.t, args...)
	s.Addresses[address] = strings.TrimPrefix(service.URL, "http://")
	return service
}

// CheckService compares what a service has printed with the page.
func (s *Shell) CheckService(step Step, service *binary.Process) error {
	return step.Check(s.asShown(service.Stdout()+service.Stderr()), 0)
}
