package engine

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	chproto "github.com/ClickHouse/ch-go/proto"
	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"
	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"
)

const handshakeQuery = "SELECT displayName(), version(), revision(), timezone()"

// RoundTrip answers one of the driver's requests without a socket.
func (e *Engine) RoundTrip(request *http.Request) (*http.Response, error) {
	status, body := e.answer(request)
	return &http.Response{
		StatusCode:    status,
		Header:        http.Header{},
		Body:          io.NopCloser(bytes.NewReader(body)),
		ContentLength: int64(len(body)),
		Request:       request,
	}, nil
}

// ServeHTTP answers the driver as a server would. It checks no credentials.
func (e *Engine) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	status, body := e.answer(request)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (e *Engine) answer(request *http.Request) (status int, body []byte) {
	s, err := parseRequest(request)
	switch {
	case err != nil:
	case s.sql == handshakeQuery:
		body, err = e.handshake()
	default:
		body, err = e.run(s)
	}
	if err != nil {
		return http.StatusInternalServerError, []byte(err.Error())
	}
	return http.StatusOK, body
}

func parseRequest(request *http.Request) (statement, error) {
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return statement{}, err
	}
	s := statement{sql: string(body), format: "Native", settings: map[string]string{}, params: map[string]string{}}
	for name, values := range request.URL.Query() {
		value := values[0]
		switch name {
		case "query":
			// The driver sends an empty body, and reports success, when it fails to encode rows.
			if len(body) == 0 {
				return statement{}, errors.New("an insert came without rows")
			}
			s.sql, s.rows = strings.TrimSuffix(value, " FORMAT Native"), body
		case "database":
			s.database = value
		case "default_format":
			s.format = value
		case "compress", "decompress":
			return statement{}, errors.New("the embedded engine does not compress; take compress out of the DSN")
		case "client_protocol_version", "query_id", "quota_key", "wait_end_of_query":
		default:
			if param, ok := strings.CutPrefix(name, "param_"); ok {
				s.params[param] = value
			} else {
				s.settings[name] = value
			}
		}
	}
	return s, request.Context().Err()
}

// handshake is encoded at the driver's own revision, as it expects of this one
// answer. Reporting revision 0 makes it read the engine's plain blocks afterwards.
func (e *Engine) handshake() ([]byte, error) {
	version, err := e.run(statement{sql: "SELECT version()", format: "RawBLOB"})
	if err != nil {
		return nil, err
	}
	block := proto.NewBlock()
	for i, columnType := range []column.Type{"String", "String", "UInt32", "String"} {
		if err := block.AddColumn(strconv.Itoa(i), columnType); err != nil {
			return nil, err
		}
	}
	if err := block.Append("embedded", string(version), uint32(0), "UTC"); err != nil {
		return nil, err
	}
	var buffer chproto.Buffer
	err = block.Encode(&buffer, clickhouse.ClientTCPProtocolVersion)
	return buffer.Buf, err
}
