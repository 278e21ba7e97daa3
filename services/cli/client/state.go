package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
)

// State is what /readyz tells.
type State struct {
	// Waiting says why the service is not ready, and is empty if it is.
	Waiting string
	// ClockOffset is its clock less ours, to about a second.
	ClockOffset time.Duration
}

// State asks once.
func (c *Client) State(ctx context.Context) (state State, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.Base.JoinPath("/readyz").String(), nil)
	if err != nil {
		return state, err
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return state, c.Unanswered(ctx, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		state.ClockOffset = time.Until(date.Add(time.Second / 2))
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<10))
	if response.StatusCode == http.StatusServiceUnavailable {
		state.Waiting = strings.TrimSpace(string(body))
	}
	// Any other refusal is about signing in, which the API explains better.
	return state, err
}
