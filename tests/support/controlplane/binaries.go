package controlplane

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/fleetline/fleetline/tests/support/suite"
)

// Version is the Kubernetes release that scripts/fetch-kube installs.
const Version = "1.34.3"

// Binary returns the path of a program such as kubectl. If it is missing, the
// test is skipped; with CI=true it fails instead.
func Binary(t testing.TB, name string) string {
	t.Helper()
	suite.FullOnly(t, "it needs Kubernetes")
	path, err := findBinary(name)
	if err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	return path
}

func findBinary(name string) (string, error) {
	if folder := os.Getenv("FLEETLINE_TEST_KUBE_BIN"); folder != "" {
		path, err := exec.LookPath(filepath.Join(folder, name))
		if err != nil {
			return "", fmt.Errorf("FLEETLINE_TEST_KUBE_BIN names %s, which has no %s", folder, name)
		}
		return path, nil
	}
	if cache, err := os.UserCacheDir(); err == nil {
		if path, err := exec.LookPath(filepath.Join(cache, "fleetline", "kubernetes-"+Version, "bin", name)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is not installed; run scripts/fetch-kube, or name its folder in FLEETLINE_TEST_KUBE_BIN", name)
	}
	return path, nil
}
