package api

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/fleetline/fleetline/queries/adhoc"
)

// The body of /sql's answer is only the rows, as `fleetline sql -o json` prints them. These headers say the rest.
const (
	// ColumnsHeader lists the columns' names in order, percent-encoded and separated by commas.
	ColumnsHeader = "Fleetline-Columns"
	// TruncatedHeader is "true" if rows were left out.
	TruncatedHeader = "Fleetline-Truncated"
)

const maxSQLRequestBytes = 256 << 10

// SQLRequest is the body of a request to /sql.
type SQLRequest struct {
	Query string `json:"query"`
}

func (s *server) sql(w http.ResponseWriter, request *http.Request) error {
	if err := paramsOf(request).check(); err != nil {
		return err
	}
	body, err := readBody(w, request, maxSQLRequestBytes)
	if err != nil {
		return err
	}
	var asked SQLRequest
	if json.Unmarshal(body, &asked) != nil || strings.TrimSpace(asked.Query) == "" {
		return newError(CodeBadRequest, `send the query as JSON, like {"query": "SELECT count() FROM changes"}`)
	}
	result, err := adhoc.Run(request.Context(), s.Store, asked.Query, adhoc.DefaultLimits)
	if err != nil {
		return err
	}
	names := make([]string, len(result.Columns))
	for i, column := range result.Columns {
		names[i] = url.PathEscape(column.Name)
	}
	w.Header().Set(ColumnsHeader, strings.Join(names, ","))
	w.Header().Set(TruncatedHeader, strconv.FormatBool(result.Truncated))
	return writePage(w, request, result.Rows, "")
}
