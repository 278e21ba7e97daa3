// Package client calls Fleetline's HTTP API.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/fleetline/fleetline/services/server/api"
)

// Client makes one call at a time.
type Client struct {
	Base *url.URL
	HTTP *http.Client
	// Token, if set, signs each request in.
	Token string
	// Unanswered is called when a request gets no answer. If it returns nil the
	// request is sent again, which is safe for every request of the API.
	Unanswered func(ctx context.Context, cause error) error
}

type call struct {
	method, path string
	query        url.Values
	contentType  string
	body         []byte
	timeout      time.Duration
	trailers     bool
}

func get(path string, query url.Values) call {
	return call{method: http.MethodGet, path: path, query: query, timeout: api.RequestTimeout}
}

// unanswered marks a failure of the connection, not of the request.
type unanswered struct{ error }

// send gives a successful answer to read, which returns unanswered if it may be tried again.
func (c *Client) send(ctx context.Context, call call, read func(*http.Response) error) error {
	for {
		err := c.sendOnce(ctx, call, read)
		lost, isLost := errors.AsType[unanswered](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case !isLost:
			return err
		}
		if err := c.Unanswered(ctx, lost.error); err != nil {
			return err
		}
	}
}

func (c *Client) sendOnce(ctx context.Context, call call, read func(*http.Response) error) error {
	// The server's own account of a timeout is the better message.
	ctx, cancel := context.WithTimeout(ctx, call.timeout+10*time.Second)
	defer cancel()
	address := c.Base.JoinPath(api.Prefix, call.path)
	address.RawQuery = call.query.Encode()
	request, err := http.NewRequestWithContext(ctx, call.method, address.String(), bytes.NewReader(call.body))
	if err != nil {
		return err
	}
	if call.contentType != "" {
		request.Header.Set("Content-Type", call.contentType)
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if call.trailers {
		request.Header.Set("TE", "trailers")
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return unanswered{errors.Unwrap(err)}
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusMultipleChoices {
		return read(response)
	}
	var failure api.Failure
	if json.NewDecoder(response.Body).Decode(&failure) != nil || failure.Error == nil || failure.Error.Message == "" {
		return c.notFleetline(response.Status)
	}
	return failure.Error
}

// fetch decodes a JSON answer.
func (c *Client) fetch(ctx context.Context, call call, into any) (header http.Header, err error) {
	err = c.send(ctx, call, func(response *http.Response) error {
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return unanswered{err}
		}
		if header = response.Header; json.Unmarshal(body, into) != nil {
			return c.notFleetline("a body that is not the API's")
		}
		return nil
	})
	return header, err
}

func (c *Client) notFleetline(answer string) error {
	return fmt.Errorf("%s answered with %s; check that --server names a running `fleetline up` or `fleetline serve`",
		c.Base.Redacted(), answer)
}
