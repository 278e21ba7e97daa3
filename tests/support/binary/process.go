package binary

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience only ends a test that hangs. It is far above what any step takes.
const Patience = 2 * time.Minute

const pollInterval = 20 * time.Millisecond

// Process is a running binary. It is killed at the end of the test, and shows its log if the test failed.
type Process struct {
	// URL is where a service that Start started listens.
	URL string

	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

// Launch starts the command and does not wait for anything.
func (c Command) Launch(t testing.TB, args ...string) *Process {
	t.Helper()
	if c.Program == "" {
		c.Program = Path(t)
	}
	p := &Process{t: t, cmd: exec.Command(c.Program, args...), exited: make(chan struct{})}
	p.cmd.Env, p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = c.environment(t), c.Stdin, &p.stdout, &p.stderr
	p.cmd.WaitDelay = time.Second
	require.NoError(t, p.cmd.Start())
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // Result has the status.
	}()
	t.Cleanup(func() {
		running := !p.Exited()
		if result := p.Kill(); t.Failed() && (running || p.URL != "") {
			t.Logf("the log of %q:\n%s", args, result.Stderr)
		}
	})
	return p
}

// PID is the process's ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Stdout returns what the process has printed so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns what the process has logged so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Wait returns once the process has ended.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("%q did not end; its log:\n%s", p.cmd.Args, p.Stderr())
	}
	return Result{Stdout: p.Stdout(), Stderr: p.Stderr(), Status: p.cmd.ProcessState.ExitCode()}
}

// Stop sends SIGTERM, and requires a clean exit.
func (p *Process) Stop() Result {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	result := p.Wait()
	require.Zero(p.t, result.Status, result.Stderr)
	return result
}

// Kill ends the process as a crash would.
func (p *Process) Kill() Result {
	p.t.Helper()
	p.Signal(os.Kill)
	return p.Wait()
}

// AwaitLog returns the first match of a regular expression on stderr, with its groups.
func (p *Process) AwaitLog(pattern string) (match []string) {
	p.t.Helper()
	expression := regexp.MustCompile(pattern)
	p.await("log "+pattern, func() bool {
		match = expression.FindStringSubmatch(p.Stderr())
		return match != nil
	})
	return match
}

// AwaitReady returns once /readyz succeeds. For `up` and `ship`, every kind has then been listed.
func (p *Process) AwaitReady() {
	p.t.Helper()
	p.await("become ready", func() bool {
		status, _ := p.Get("/readyz")
		return status == http.StatusOK
	})
}

// Get requests a path of the service.
func (p *Process) Get(path string) (status int, body string) {
	p.t.Helper()
	response, err := (&http.Client{Timeout: Patience}).Get(p.URL + path)
	require.NoError(p.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(p.t, err)
	return response.StatusCode, string(text)
}

func (p *Process) await(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(Patience); ; time.Sleep(pollInterval) {
		exited := p.Exited()
		if done() {
			return
		}
		if exited || time.Now().After(deadline) {
			p.t.Fatalf("%q did not %s; its log:\n%s", p.cmd.Args, what, p.Stderr())
		}
	}
}

// Exited does not wait.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// transcript can be read while the process writes to it.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(text)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
