package binary

import (
	"encoding/json"
	"io"
	"net"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/store/storetest"
)

// Command is a way to run a binary. Its zero value runs fleetline.
type Command struct {
	// Program is Path if empty.
	Program string
	// Env holds NAME=VALUE pairs, which override the usual ones.
	Env   []string
	Stdin io.Reader
}

// Result is what a finished process left.
type Result struct {
	Stdout, Stderr string
	// Status is -1 after a kill.
	Status int
}

// Run runs fleetline to its end, whatever its exit status.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	return Command{}.Run(t, args...)
}

// Output runs fleetline, requires success, and returns its stdout.
func Output(t testing.TB, args ...string) string {
	t.Helper()
	result := Run(t, args...)
	require.Zero(t, result.Status, "fleetline %q: %s", args, result.Stderr)
	return result.Stdout
}

// JSON is Output with -o json, decoded.
func JSON[T any](t testing.TB, args ...string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(Output(t, append(args[:len(args):len(args)], "-o", "json")...)), &value))
	return value
}

// Start starts a service of fleetline's, and returns once it listens.
func Start(t testing.TB, args ...string) *Process {
	t.Helper()
	return Command{}.Start(t, args...)
}

// Run runs the command to its end, whatever its exit status.
func (c Command) Run(t testing.TB, args ...string) Result {
	t.Helper()
	return c.Launch(t, args...).Wait()
}

// Start returns once the service listens.
func (c Command) Start(t testing.TB, args ...string) *Process {
	t.Helper()
	p := c.Launch(t, args...)
	p.URL = p.AwaitLog(`url"?[=:]"?(https?://[^\s"]+)`)[1]
	return p
}

var homes sync.Map

// Home is the home folder of a test's processes. A subtest has its own.
func Home(t testing.TB) string {
	home, known := homes.Load(t)
	if !known {
		home, _ = homes.LoadOrStore(t, t.TempDir())
	}
	return home.(string)
}

func (c Command) environment(t testing.TB) []string {
	t.Helper()
	return append([]string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + Home(t),
		"TMPDIR=" + Home(t),
		"CHDB_LIB_PATH=" + storetest.RequireEngine(t),
		"FLEETLINE_LISTEN=127.0.0.1:0",
	}, c.Env...)
}

// ClosedAddress returns a loopback host:port that was free a moment ago.
func ClosedAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}
