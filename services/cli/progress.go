package cli

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fleetline/fleetline/services/internal/terminal"
)

// progress shows a long step: on a terminal as one line that is rewritten, and elsewhere as a line now and then.
type progress struct {
	read, total atomic.Int64
	stop        func()
}

func showProgress(out io.Writer, step string) *progress {
	p, began, done := &progress{}, time.Now(), make(chan struct{})
	width := terminalWidth(out)
	every, start, end := 5*time.Second, "", "\n"
	if width > 0 {
		every, start, end = 500*time.Millisecond, "\r\x1b[K", ""
	}
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-done:
				fmt.Fprint(out, start)
				return
			case <-time.After(every):
				line := []rune(terminal.Line(step) + ": " + p.describe(time.Since(began)))
				if width > 0 {
					line = line[max(0, len(line)+1-width):]
				}
				fmt.Fprint(out, start, string(line), end)
			}
		}
	})
	p.stop = func() {
		close(done)
		running.Wait()
	}
	return p
}

func (p *progress) describe(elapsed time.Duration) string {
	read, total := float64(p.read.Load())/1e6, float64(p.total.Load())/1e6
	switch {
	case read == 0:
		return elapsed.Round(time.Second).String()
	case total == 0:
		return fmt.Sprintf("%.1f MB, %.0f MB/s", read, read/elapsed.Seconds())
	}
	return fmt.Sprintf("%.1f of %.1f MB, %.0f MB/s", read, total, read/elapsed.Seconds())
}
