// Package suite divides the tests between `make test`, which passes -short, and `make test-full`, which runs the rest.
package suite

import "testing"

// FullOnly leaves a test to the full suite.
func FullOnly(t testing.TB, because string) {
	t.Helper()
	if testing.Short() {
		t.Skip("make test-full runs this, because " + because)
	}
}

// Variants returns all the seeds, orders or groups of a costly test, or with -short only the first.
func Variants[T any](all ...T) []T {
	if testing.Short() {
		return all[:1]
	}
	return all
}
