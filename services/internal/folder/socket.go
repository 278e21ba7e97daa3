package folder

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
)

const (
	socketName = "api.sock"
	// macOS allows 104 bytes with the closing NUL, and Linux 108.
	longestSocketPath = 103
)

// Listen opens the folder's socket, replacing any that a killed holder left.
func (h *Hold) Listen() (net.Listener, error) {
	_ = os.Remove(h.Path(socketName))
	listener, err := withSocketPath(h.Folder, func(path string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: path})
	})
	if err != nil {
		return nil, fmt.Errorf("cannot serve a socket in %s (%w); choose a folder on a local disk with --data", h.Folder, err)
	}
	// The path that it was bound by may be gone, so Release removes it.
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(h.Path(socketName), 0o600); err != nil {
		return nil, errors.Join(h.unusable(err), listener.Close())
	}
	return listener, nil
}

// Dial connects to the holder's socket.
func (f Folder) Dial(ctx context.Context) (net.Conn, error) {
	return withSocketPath(f, func(path string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", path)
	})
}

// withSocketPath reaches the socket of a deep folder through a short-lived link.
func withSocketPath[T any](f Folder, use func(path string) (T, error)) (none T, err error) {
	if path := f.Path(socketName); len(path) <= longestSocketPath {
		return use(path)
	}
	// TMPDIR may itself be too long.
	scratch, err := os.MkdirTemp("/tmp", "fleetline-")
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(scratch)
	link := filepath.Join(scratch, "data")
	if err := os.Symlink(string(f), link); err != nil {
		return none, err
	}
	return use(filepath.Join(link, socketName))
}
