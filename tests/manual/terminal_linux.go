package manual

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// The pages show what a terminal of this width does. Some commands lay their output out differently for a pipe.
const terminalColumns = 120

// unseen is a line that was erased, or a colour.
var unseen = regexp.MustCompile(`(?m)^.*\r\x1b\[K|\x1b\[[\d;]*m`)

// onTerminal gives run the path of a new terminal, and returns what stays on its screen.
func onTerminal(t testing.TB, run func(path string)) string {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer master.Close()
	fd := int(master.Fd())
	require.NoError(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	require.NoError(t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: terminalColumns}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	require.NoError(t, err)

	// Reading ends when the last process closes the other side, so this one keeps it open until run returns.
	path := fmt.Sprint("/dev/pts/", number)
	held, err := os.OpenFile(path, os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer held.Close()
	screen := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(master) // A terminal ends with an error.
		screen <- text
	}()
	run(path)
	require.NoError(t, held.Close())
	text := strings.ReplaceAll(string(<-screen), "\r\n", "\n")
	return unseen.ReplaceAllString(text, "")
}
