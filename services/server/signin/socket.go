package signin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
)

type socketKey struct{}

// ListenForProxy opens a Unix socket that only this user and its group can reach. Being able to is the proxy's proof:
// a service mesh or a port-forward shares its network, but not its files.
func ListenForProxy(path string) (net.Listener, error) {
	// A killed process leaves its socket behind.
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		if conn, err := net.Dial("unix", path); err == nil {
			_ = conn.Close()
		} else {
			_ = os.Remove(path)
		}
	}
	listener, err := net.Listen("unix", path)
	if err == nil {
		if err = os.Chmod(path, 0o660); err != nil {
			err = errors.Join(err, listener.Close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf(
			"cannot serve --proxy-socket (%w); give a short path in a folder that only Fleetline and the proxy can reach", err)
	}
	return listener, nil
}

// FromProxy marks the requests of a listener from ListenForProxy.
func FromProxy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		request = request.WithContext(context.WithValue(request.Context(), socketKey{}, true))
		request.RemoteAddr = "proxy-socket"
		next.ServeHTTP(w, request)
	})
}

func cameBySocket(request *http.Request) bool { return request.Context().Value(socketKey{}) != nil }
