package install

import (
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/tests/support/binary"
)

// stage stands in for a container engine. It runs each container's program as a process, and changes
// only two things in its arguments and files: a mount's path becomes a folder, and host:port a port on loopback.
type stage struct {
	t          *testing.T
	addresses  map[string]string
	containers map[string]*container
	// refresh brings volumes up to date, and adds the containers that can now start.
	refresh []func()
}

type container struct {
	host, program string
	args, env     []string
	// root holds the mounts, under their own paths.
	root   string
	mounts []string
	// probes are URLs that must all succeed.
	probes []string

	*binary.Process
	started time.Time
	held    bool
}

func newStage(t *testing.T) *stage {
	return &stage{t: t, addresses: map[string]string{}, containers: map[string]*container{}}
}

var takenPorts sync.Map

// address stays below the ports of outgoing connections, which could take one while its program restarts.
func (s *stage) address(hostPort string) string {
	for s.addresses[hostPort] == "" {
		address := fmt.Sprint("127.0.0.1:", 20000+rand.N(12000))
		if _, taken := takenPorts.LoadOrStore(address, true); !taken {
			if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
				s.addresses[hostPort] = address
			}
		}
	}
	return s.addresses[hostPort]
}

var hostAndPort = regexp.MustCompile(`([a-z0-9][a-z0-9.-]*)?:(\d{4})\b`)

func (s *stage) rewrite(c *container, text string) string {
	if len(c.mounts) > 0 {
		text = regexp.MustCompile(`(^|[^\w/.-]|unix://)(`+strings.Join(c.mounts, "|")+`)\b`).ReplaceAllString(text, "${1}"+c.root+"${2}")
	}
	return hostAndPort.ReplaceAllStringFunc(text, func(match string) string {
		host, port, _ := strings.Cut(match, ":")
		if host == "" || net.ParseIP(host) != nil {
			host = c.host
		}
		host, _, _ = strings.Cut(host, ".")
		return s.address(host + ":" + port)
	})
}

func (s *stage) mount(c *container, path, source string) {
	require.NoError(s.t, os.MkdirAll(filepath.Dir(c.root+path), 0o700))
	if err := os.Symlink(source, c.root+path); !os.IsExist(err) {
		require.NoError(s.t, err)
	}
	c.mounts = append(c.mounts, path)
}

func (s *stage) program(image string) string {
	switch name, _, _ := strings.Cut(filepath.Base(image), ":"); name {
	case "fleetline":
		return binary.Path(s.t)
	case "fleetline-shipper":
		return binary.ShipperPath(s.t)
	case "nats":
		server := tool(s.t, "nats-server")
		_, version, _ := strings.Cut(strings.TrimSuffix(image, "-alpine"), ":")
		require.Contains(s.t, output(s.t, "nats-server", "--version"), "v"+version+"\n", "the image is not of the version that is tested")
		return server
	default:
		return tool(s.t, name)
	}
}

func (s *stage) launch(c *container) {
	rewrite := func(texts []string) (all []string) {
		for _, text := range texts {
			all = append(all, s.rewrite(c, text))
		}
		return all
	}
	c.Process, c.started = binary.Command{Program: c.program, Env: rewrite(c.env)}.Launch(s.t, rewrite(c.args)...), time.Now()
}

// await restarts what has ended, as an engine would, until done holds.
func (s *stage) await(what string, done func() bool) {
	s.t.Helper()
	defer func(began time.Time) { s.t.Logf("%5.1f s until %s", time.Since(began).Seconds(), what) }(time.Now())
	for deadline := time.Now().Add(binary.Patience); ; time.Sleep(200 * time.Millisecond) {
		for _, refresh := range s.refresh {
			refresh()
		}
		for _, c := range s.containers {
			if c.Process == nil || c.Exited() && !c.held && time.Since(c.started) > 2*time.Second {
				s.launch(c)
			}
		}
		if done() {
			return
		}
		if time.Now().After(deadline) {
			for name, c := range s.containers {
				if c.Exited() {
					s.t.Logf("%s has ended:\n%s%s", name, c.Stdout(), c.Stderr())
				} else if !s.ready(name) {
					s.t.Logf("%s is not ready", name)
				}
			}
			s.t.Fatal("gave up waiting until " + what)
		}
	}
}

// A kubelet checks no certificate either.
var prober = &http.Client{
	Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
}

func (s *stage) ready(name string) bool {
	c := s.containers[name]
	return c != nil && !slices.ContainsFunc(c.probes, func(url string) bool {
		response, err := prober.Get(s.rewrite(c, url))
		return err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK
	})
}

// awaitReady requires that these are all the containers.
func (s *stage) awaitReady(names ...string) {
	s.t.Helper()
	s.await(fmt.Sprint(names, " are ready"), func() bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !s.ready(name) })
	})
	require.ElementsMatch(s.t, names, slices.Collect(maps.Keys(s.containers)))
}

// serve hands each connection to an address on to handle.
func (s *stage) serve(hostPort string, handle func(net.Conn)) {
	listener, err := net.Listen("tcp", s.address(hostPort))
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
}

// forward joins a connection to the first address that answers.
func forward(conn net.Conn, addresses ...string) {
	for _, address := range addresses {
		if behind, err := net.Dial("tcp", address); err == nil {
			defer behind.Close()
			go func() {
				defer behind.Close()
				_, _ = io.Copy(behind, conn)
			}()
			_, _ = io.Copy(conn, behind)
			return
		}
	}
}

// shows waits until a command succeeds and prints a text.
func (s *stage) shows(want string, args ...string) {
	s.t.Helper()
	var last binary.Result
	defer func() {
		if s.t.Failed() {
			s.t.Logf("%q gave %+v", args, last)
		}
	}()
	s.await("fleetline shows "+want, func() bool {
		last = binary.Run(s.t, args...)
		return last.Status == 0 && strings.Contains(last.Stdout, want)
	})
}

func (s *stage) logs(name, text string) {
	s.t.Helper()
	s.await(name+" logs "+text, func() bool { return s.containers[name] != nil && strings.Contains(s.containers[name].Stderr(), text) })
}
