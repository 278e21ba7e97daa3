package folder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleetline/fleetline/services/internal/pause"
)

const noteName = "holder.json"

const (
	// A service that was just told to stop gets this long to say so.
	waitForService = time.Second
	// Patience is how long a process waits for a holder that is starting, stopping or about to finish.
	Patience = 30 * time.Second
	// RetryInterval is the pause between attempts on the lock.
	RetryInterval = 25 * time.Millisecond
)

// Holder describes the process that holds a folder.
type Holder struct {
	PID     int    `json:"pid"`
	Command string `json:"command"`
	// Leaving marks a one-shot command or a stopping service, which is worth waiting for.
	Leaving bool `json:"leaving"`
	// Stream is a digest of the --nats that the holder stores from.
	Stream string `json:"stream"`
}

func (h Holder) String() string {
	if h.PID == 0 {
		return "another process"
	}
	return fmt.Sprintf("`fleetline %s` (process %d)", h.Command, h.PID)
}

// HeldError means that another process holds the folder.
type HeldError struct {
	Folder Folder
	By     Holder
}

func (e *HeldError) Error() string {
	return fmt.Sprintf("the data folder %s is locked by %s; stop that first, "+
		"or choose another folder with --data (import and the commands that read work beside it)", e.Folder, e.By)
}

// Hold is a held folder.
type Hold struct {
	Folder
	holder Holder
	lock   *flock.Flock
}

// TryHold creates the folder if need be, and takes it or returns a *HeldError at once.
func (f Folder) TryHold(holder Holder) (*Hold, error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, f.unusable(err)
	}
	lock := flock.New(f.Path("lock"))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, f.unusable(err)
	case !locked:
		return nil, &HeldError{Folder: f, By: f.LastHolder()}
	}
	holder.PID = os.Getpid()
	hold := &Hold{Folder: f, holder: holder, lock: lock}
	hold.writeNote()
	return hold, nil
}

// writeNote may fail: the note only informs others, and a full disk must not keep the records from being read.
func (h *Hold) writeNote() {
	note, _ := json.Marshal(h.holder) // Plain fields always marshal.
	_ = os.WriteFile(h.Path(noteName), note, 0o600)
}

// AnnounceLeaving makes a successor wait for the folder instead of giving up.
func (h *Hold) AnnounceLeaving() {
	h.holder.Leaving = true
	h.writeNote()
}

// Hold is TryHold that waits for a holder who may be about to leave.
func (f Folder) Hold(ctx context.Context, holder Holder) (*Hold, error) {
	began := time.Now()
	for {
		hold, err := f.TryHold(holder)
		var held *HeldError
		if !errors.As(err, &held) {
			return hold, err
		}
		// A holder without a note has only just taken the lock.
		staying := held.By.PID != 0 && !held.By.Leaving
		if waited := time.Since(began); waited > Patience || staying && waited > waitForService {
			return nil, err
		}
		if !pause.For(ctx, RetryInterval) {
			return nil, ctx.Err()
		}
	}
}

// LastHolder is whoever took the folder last, alive or not. It is zero if that is unknown.
func (f Folder) LastHolder() Holder {
	var holder Holder
	if note, err := os.ReadFile(f.Path(noteName)); err == nil {
		_ = json.Unmarshal(note, &holder)
	}
	return holder
}

// Release lets the next process in.
func (h *Hold) Release() {
	_ = os.Remove(h.Path(socketName))
	_ = os.Remove(h.Path(noteName))
	_ = h.lock.Unlock()
}
