// Package link is a loopback TCP proxy that a test can cut, stall or meter.
package link

import (
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

// Link carries connections to one server.
type Link struct {
	// Address is the host:port to dial in place of the server's.
	Address string
	// Sent counts the bytes on their way to the server.
	Sent atomic.Int64
	// stalled holds up all traffic while it is locked.
	stalled sync.RWMutex

	mu          sync.Mutex
	down        bool
	connections []net.Conn
}

// To returns a link to a host:port, which lasts as long as the test.
func To(t testing.TB, address string) *Link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	l := &Link{Address: listener.Addr().String()}
	t.Cleanup(func() {
		_ = listener.Close()
		l.Cut()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			l.join(client, address)
		}
	}()
	return l
}

// ToCluster also returns the config that reaches an API server through the link.
func ToCluster(t testing.TB, cluster *rest.Config) (*Link, *rest.Config) {
	l, config := To(t, strings.TrimPrefix(cluster.Host, "https://")), rest.CopyConfig(cluster)
	config.Host = "https://" + l.Address
	return l, config
}

func (l *Link) join(client net.Conn, address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.down {
		if server, err := net.Dial("tcp", address); err == nil {
			l.connections = append(l.connections, client, server)
			go l.carry(client, server, &l.Sent)
			go l.carry(server, client, new(atomic.Int64))
			return
		}
	}
	_ = client.Close()
}

func (l *Link) carry(from, to net.Conn, bytes *atomic.Int64) {
	_, _ = io.Copy(stallingWriter{to, &l.stalled, bytes}, from)
	_ = to.Close()
}

// Cut breaks every connection, and refuses new ones until Mend.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = true
	for _, connection := range l.connections {
		_ = connection.Close()
	}
	l.connections = nil
}

// Mend undoes Cut.
func (l *Link) Mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = false
}

// Stall holds up all traffic, without breaking it, until Resume.
func (l *Link) Stall() { l.stalled.Lock() }

// Resume undoes Stall.
func (l *Link) Resume() { l.stalled.Unlock() }

type stallingWriter struct {
	to      io.Writer
	stalled *sync.RWMutex
	bytes   *atomic.Int64
}

func (w stallingWriter) Write(data []byte) (int, error) {
	w.stalled.RLock()
	w.stalled.RUnlock() //nolint:staticcheck // Held during a write that blocks, it would keep Stall waiting.
	w.bytes.Add(int64(len(data)))
	return w.to.Write(data)
}
