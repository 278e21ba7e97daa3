package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/api"
)

// Get decodes the answer at a path below api.Prefix.
func (c *Client) Get(ctx context.Context, path string, query url.Values, into any) error {
	_, err := c.fetch(ctx, get(path, query), into)
	return err
}

var nextLink = regexp.MustCompile(`<[^>?]*\?([^>]*)>; rel="next"`)

// Each visits the items of a list, through all its pages.
func Each[T any](ctx context.Context, c *Client, path string, query url.Values, visit func(T) error) error {
	for {
		var items []T
		header, err := c.fetch(ctx, get(path, query), &items)
		if err != nil {
			return err
		}
		for _, item := range items {
			if err := visit(item); err != nil {
				return err
			}
		}
		// Only the link's query is followed, since a proxy may serve the API under another path.
		link := nextLink.FindStringSubmatch(header.Get("Link"))
		if link == nil {
			return nil
		}
		if query, err = url.ParseQuery(link[1]); err != nil {
			return err
		}
	}
}

// Rows is a query's result. Each row is a JSON object.
type Rows struct {
	Columns   []string
	Rows      []json.RawMessage
	Truncated bool
}

// SQL runs a read-only query.
func (c *Client) SQL(ctx context.Context, query string) (result Rows, err error) {
	body, err := json.Marshal(api.SQLRequest{Query: query})
	if err != nil {
		return result, err
	}
	header, err := c.fetch(ctx, call{method: http.MethodPost, path: "sql", contentType: "application/json", body: body, timeout: api.RequestTimeout}, &result.Rows)
	if err != nil {
		return result, err
	}
	for encoded := range strings.SplitSeq(header.Get(api.ColumnsHeader), ",") {
		name, err := url.PathUnescape(encoded)
		if err != nil {
			return result, err
		}
		result.Columns = append(result.Columns, name)
	}
	result.Truncated = header.Get(api.TruncatedHeader) == "true"
	return result, nil
}

// Export visits the lines of an export as they arrive.
func (c *Client) Export(ctx context.Context, query url.Values, visit func(line string) error) error {
	return c.send(ctx, call{method: http.MethodGet, path: "export", query: query, timeout: api.BulkTimeout}, func(response *http.Response) error {
		if kind := response.Header.Get("Content-Type"); kind != api.ExportType {
			return c.notFleetline(kind)
		}
		lines := bufio.NewReader(response.Body)
		for {
			line, err := lines.ReadString('\n')
			switch {
			case errors.Is(err, io.EOF):
				return visit(line)
			case err != nil:
				return fmt.Errorf("the export was cut short (%w); look at the server's log, and export again", err)
			}
			if err := visit(line); err != nil {
				return err
			}
		}
	})
}

// Publish returns once the server's stream holds the batch.
func (c *Client) Publish(ctx context.Context, cluster string, batch record.Batch) error {
	body, err := stream.Encode(batch)
	if err != nil {
		return err
	}
	ingest := call{method: http.MethodPost, path: "ingest", query: url.Values{"cluster": {cluster}}, contentType: "application/zstd", body: body, timeout: api.RequestTimeout}
	var accepted api.Accepted
	if _, err = c.fetch(ctx, ingest, &accepted); err == nil && accepted.Records != batch.Len() {
		err = fmt.Errorf("the server took %d of %d records, so it is from an older release; upgrade it", accepted.Records, batch.Len())
	}
	return err
}

// Sync returns once all that was published is stored and analysed.
func (c *Client) Sync(ctx context.Context) (totals api.Totals, err error) {
	_, err = c.fetch(ctx, call{method: http.MethodPost, path: "sync", timeout: api.BulkTimeout}, &totals)
	return totals, err
}
