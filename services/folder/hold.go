package folder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const (
	// A service that was just told to stop gets this long to make way for its successor.
	waitForService = 2 * time.Second
	// Patience is how long a process waits for a holder that is starting, stopping or about to finish.
	Patience = 30 * time.Second
	// RetryInterval is the pause between attempts on the lock.
	RetryInterval = 25 * time.Millisecond
)

// Holder describes the process that holds a folder.
type Holder struct {
	PID     int    `json:"pid"`
	Command string `json:"command"`
	// OneShot marks a command that lets go as soon as it has its answer.
	OneShot bool `json:"oneShot"`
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
	return fmt.Sprintf("the data folder %s is locked by %s; stop that first, or choose another folder with --data (import and the commands that read work beside it)", e.Folder, e.By)
}

// Hold is a held folder.
type Hold struct {
	Folder
	lock *flock.Flock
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
	note, _ := json.Marshal(holder) // Plain fields always marshal.
	if err := os.WriteFile(f.Path("holder.json"), note, 0o600); err != nil {
		return nil, errors.Join(f.unusable(err), lock.Unlock())
	}
	return &Hold{Folder: f, lock: lock}, nil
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
		isService := held.By.PID != 0 && !held.By.OneShot
		if waited := time.Since(began); waited > Patience || isService && waited > waitForService {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(RetryInterval):
		}
	}
}

// LastHolder is whoever took the folder last, alive or not. It is zero if that is unknown.
func (f Folder) LastHolder() Holder {
	var holder Holder
	if note, err := os.ReadFile(f.Path("holder.json")); err == nil {
		_ = json.Unmarshal(note, &holder)
	}
	return holder
}

// Release lets the next process in.
func (h *Hold) Release() {
	_ = os.Remove(h.Path(socketName))
	_ = os.Remove(h.Path("holder.json"))
	_ = h.lock.Unlock()
}
