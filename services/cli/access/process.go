package access

import (
	"context"
	"net"
	"net/http"
	"sync"

	"github.com/rs/zerolog"

	"github.com/fleetline/fleetline/services/cli/client"
	"github.com/fleetline/fleetline/services/internal/monitor"
)

// InProcess returns a client of a handler in this process, and a function that ends it.
func InProcess(handler http.Handler) (*client.Client, func()) {
	ctx, cancel := context.WithCancel(context.Background())
	listener := &pipes{conns: make(chan net.Conn), closed: ctx.Done(), close: cancel}
	var serving sync.WaitGroup
	serving.Go(func() { _ = monitor.Serve(ctx, listener, handler, monitor.Grace, zerolog.Nop()) })
	return dialing(listener.dial), func() {
		cancel()
		serving.Wait()
	}
}

// pipes is a listener that only this process can reach.
type pipes struct {
	conns  chan net.Conn
	closed <-chan struct{}
	close  func()
}

func (p *pipes) dial(context.Context) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p.conns <- far:
		return near, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error {
	p.close()
	return nil
}

func (*pipes) Addr() net.Addr { return &net.UnixAddr{Net: "pipe"} }
