package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/fleetline/fleetline/queries/answer/adhoc"
	"github.com/fleetline/fleetline/services/server/api"
	"github.com/fleetline/fleetline/services/server/tabular"
)

// Rows is a query's result. Each row is a JSON object.
type Rows struct {
	Columns   []string
	Rows      []json.RawMessage
	Truncated bool
}

// SQL runs a read-only query, and returns its whole result.
func (c *Client) SQL(ctx context.Context, query string) (Rows, error) {
	var all adhoc.Collector
	truncated, err := c.StreamSQL(ctx, api.SQLRequest{Query: query}, &all)
	return Rows{Columns: tabular.Names(all.Columns), Rows: all.Rows, Truncated: truncated}, err
}

// StreamSQL gives a query's rows to a receiver as they arrive, and reports whether the result was cut.
func (c *Client) StreamSQL(ctx context.Context, request api.SQLRequest, to adhoc.Receiver) (truncated bool, err error) {
	request.Format = ""
	body, err := json.Marshal(request)
	if err != nil {
		return false, err
	}
	query := call{
		method: http.MethodPost, path: "sql", contentType: "application/json", body: body, timeout: api.RequestTimeout, trailers: true,
	}
	err = c.send(ctx, query, func(response *http.Response) error {
		columns, err := columnsOf(response.Header)
		if err != nil {
			return c.notFleetline("a body that is not the API's")
		}
		if err := to.Begin(columns); err != nil {
			return err
		}
		err = readRows(response.Body, columns, to)
		if reason, _ := url.PathUnescape(response.Trailer.Get(api.ErrorTrailer)); reason != "" {
			return fmt.Errorf("the result is not whole: %s", reason)
		}
		truncated = cmp.Or(response.Header.Get(api.TruncatedHeader), response.Trailer.Get(api.TruncatedHeader)) == "true"
		return err
	})
	return truncated, err
}

func columnsOf(header http.Header) (columns []adhoc.Column, err error) {
	names, types := strings.Split(header.Get(api.ColumnsHeader), ","), strings.Split(header.Get(api.TypesHeader), ",")
	if header.Get(api.ColumnsHeader) == "" || len(types) != len(names) {
		return nil, errors.New("no columns")
	}
	for i := range names {
		name, nameErr := url.PathUnescape(names[i])
		columnType, typeErr := url.PathUnescape(types[i])
		columns, err = append(columns, adhoc.Column{Name: name, Type: columnType}), cmp.Or(err, nameErr, typeErr)
	}
	return columns, err
}

// readRows reads to the body's end, after which the trailers are there.
func readRows(body io.Reader, columns []adhoc.Column, to adhoc.Receiver) error {
	decoder := json.NewDecoder(body)
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var object map[string]json.RawMessage
		if err = decoder.Decode(&object); err != nil {
			break
		}
		values := make([]json.RawMessage, len(columns))
		for i, column := range columns {
			values[i] = object[column.Name]
		}
		if err := to.Row(values); err != nil {
			return err
		}
	}
	if err == nil {
		_, err = decoder.Token()
	}
	if err == nil {
		_, err = io.Copy(io.Discard, body)
	}
	if err != nil {
		return fmt.Errorf("the result broke off (%w); look at the server's log, and run the query again", err)
	}
	return nil
}
