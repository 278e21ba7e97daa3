package access

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/fleetline/fleetline/services/cli/client"
	"github.com/fleetline/fleetline/services/internal/folder"
	"github.com/fleetline/fleetline/services/server"
)

const (
	// A suspended holder's socket takes connections and never answers.
	probeTimeout = 3 * time.Second
	// A wait is explained once it is this long.
	noticeableWait = 3 * time.Second
	// A holder that is there, and yet drops this many requests, is not going to answer.
	mostRetries = 100
)

// attachment talks to the folder's holder, and becomes the holder when there is none.
type attachment struct {
	*client.Client
	config  server.Config
	own     *server.Instance
	retries int
}

// OfHolder returns a client of whichever process holds a folder. It never starts one.
func OfHolder(data folder.Folder) *client.Client { return dialing(data.Dial) }

func ofFolder(ctx context.Context, config server.Config, mustHold bool) (*client.Client, func(), error) {
	data, err := folder.Find(config.Data)
	if err != nil {
		return nil, nil, err
	}
	a := &attachment{Client: dialing(data.Dial), config: config}
	a.Unanswered = func(ctx context.Context, cause error) error {
		if a.retries++; a.own != nil || a.retries > mostRetries || errors.Is(cause, context.DeadlineExceeded) {
			return fmt.Errorf("%s, which holds the data folder %s, did not answer (%w); try again", data.LastHolder(), data, cause)
		}
		return a.attach(ctx)
	}
	if err := a.attach(ctx); err != nil {
		return nil, nil, err
	}
	if mustHold && a.own == nil {
		return nil, nil, fmt.Errorf("%s holds the data folder and does the analysing; give --catalogue to that, or stop it first",
			data.LastHolder())
	}
	return a.Client, a.close, nil
}

func (a *attachment) attach(ctx context.Context) (err error) {
	began, explained := time.Now(), false
	for !answers(ctx, a.Client) {
		if err := ctx.Err(); err != nil {
			return err
		}
		a.own, err = server.Open(ctx, a.config)
		held, isHeld := errors.AsType[*folder.HeldError](err)
		switch waited := time.Since(began); {
		case !isHeld:
			return err
		case waited > folder.Patience:
			return fmt.Errorf("the data folder %s is locked by %s, which does not answer; "+
				"resume or stop that process, or choose another folder with --data", held.Folder, held.By)
		case waited > noticeableWait && !explained:
			a.config.Log.Info().Msgf("waiting for %s, which holds the data folder", held.By)
			explained = true
		}
		time.Sleep(folder.RetryInterval)
	}
	return nil
}

func (a *attachment) close() {
	if a.own != nil {
		a.own.Close()
	}
}

func answers(ctx context.Context, c *client.Client) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.Base.JoinPath("/healthz").String(), nil)
	if err != nil {
		return false
	}
	response, err := c.HTTP.Do(request)
	return err == nil && response.Body.Close() == nil
}
