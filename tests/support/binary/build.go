// Package binary builds Fleetline's binaries and runs them as a user would.
//
// Each test's processes share a home folder of their own, and see none of the
// caller's FLEETLINE_* variables, kubeconfig or data. The engine is the caller's.
package binary

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// Path returns bin/fleetline, built once for each test process.
func Path(t testing.TB) string { return program(t, "fleetline") }

// ShipperPath returns bin/fleetline-shipper.
func ShipperPath(t testing.TB) string { return program(t, "fleetline-shipper") }

func program(t testing.TB, name string) string {
	t.Helper()
	dir, err := built()
	require.NoError(t, err)
	return filepath.Join(dir, name)
}

func moduleRoot() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(module))), err
}

var built = sync.OnceValues(func() (string, error) {
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	// Go's test cache sees only what this process reads, and would keep a result after the binaries changed.
	for _, layer := range []string{"schema", "ingest", "queries", "services", "web/dist"} {
		if err := filepath.WalkDir(filepath.Join(root, layer), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return "", err
		}
	}

	bin := filepath.Join(root, "bin")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return "", err
	}
	// Packages are tested side by side. The second finds the binaries up to date.
	lock := flock.New(filepath.Join(bin, ".lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	build := exec.Command("go", "build", "-o", bin+string(filepath.Separator), "./services/cmd/...")
	build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the binaries: %w\n%s", err, out)
	}
	return bin, nil
})
