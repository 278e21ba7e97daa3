package watch

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
)

// link is a loopback TCP proxy to an API server, which a test can cut or stall.
type link struct {
	config *rest.Config
	// stalled holds up all traffic, without breaking it, while it is locked.
	stalled sync.RWMutex

	mu          sync.Mutex
	down        bool
	connections []net.Conn
}

func newLink(t *testing.T, to *rest.Config) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	l := &link{config: rest.CopyConfig(to)}
	l.config.Host = "https://" + listener.Addr().String()
	t.Cleanup(func() {
		_ = listener.Close()
		l.cut()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			l.join(client, strings.TrimPrefix(to.Host, "https://"))
		}
	}()
	return l
}

func (l *link) join(client net.Conn, address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.down {
		if server, err := net.Dial("tcp", address); err == nil {
			l.connections = append(l.connections, client, server)
			go l.carry(client, server)
			go l.carry(server, client)
			return
		}
	}
	_ = client.Close()
}

func (l *link) carry(from, to net.Conn) {
	_, _ = io.Copy(stallingWriter{to, &l.stalled}, from)
	_ = to.Close()
}

func (l *link) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = true
	for _, connection := range l.connections {
		_ = connection.Close()
	}
	l.connections = nil
}

func (l *link) mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = false
}

type stallingWriter struct {
	to      io.Writer
	stalled *sync.RWMutex
}

func (w stallingWriter) Write(data []byte) (int, error) {
	w.stalled.RLock()
	defer w.stalled.RUnlock()
	return w.to.Write(data)
}
