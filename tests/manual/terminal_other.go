//go:build !linux

package manual

import "testing"

func onTerminal(t testing.TB, _ func(path string)) string {
	t.Skip("the manual's commands are run only on Linux")
	return ""
}
