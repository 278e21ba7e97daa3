package weekly

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/fleetline/fleetline/services/server/render"
)

// A redirect would turn the post into a GET, whose success would prove nothing.
var webhookClient = &http.Client{Timeout: 15 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error {
	return http.ErrUseLastResponse
}}

var errNotURL = errors.New("the webhook is not an http or https URL")

// CheckWebhook does not quote the address, which is a secret.
func CheckWebhook(text string) error {
	if address, err := url.Parse(text); text != "" &&
		(err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		return errNotURL
	}
	return nil
}

// refusal is a webhook's answer that is no success.
type refusal struct {
	status, body string
	retryAfter   time.Duration
}

func (r *refusal) Error() string { return fmt.Sprintf("the webhook answered %s: %q", r.status, r.body) }

func (c Sender) post(ctx context.Context, d render.Document) error {
	body, err := render.Slack(d)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Webhook, bytes.NewReader(body))
	if err != nil {
		return errNotURL
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := webhookClient.Do(request)
	if err != nil {
		// The wrapper has the address in it.
		return fmt.Errorf("the webhook does not answer: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	// Both only add to the status, if they are there.
	reason, _ := io.ReadAll(io.LimitReader(response.Body, 200))
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &refusal{status: response.Status, body: string(reason), retryAfter: time.Duration(seconds) * time.Second}
}
