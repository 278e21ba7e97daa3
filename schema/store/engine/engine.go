// Package engine runs ClickHouse (chDB) inside the process and makes it answer
// ClickHouse's HTTP protocol, so that one driver serves it and a real server.
package engine

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"
)

// Engine is an open data folder. A process can have one open at a time.
type Engine struct {
	lib  *library
	path string

	mu sync.RWMutex
	// Closing the last connection stops the engine, so this one stays open.
	anchor *uintptr
}

// Open starts the engine on a folder.
func Open(dir string) (*Engine, error) {
	lib, err := loadLibrary()
	if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	e := &Engine{lib: lib, path: path}
	if e.anchor = e.connect(); e.anchor == nil {
		return nil, fmt.Errorf("the embedded ClickHouse engine cannot open %s; check that the folder is writable, has free space and is not in use", path)
	}
	return e, nil
}

// Close waits for running statements and stops the engine.
func (e *Engine) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.anchor != nil {
		e.lib.closeConn(e.anchor)
		e.anchor = nil
	}
}

func (e *Engine) connect() *uintptr {
	args := []string{"clickhouse", "--path=" + e.path}
	return e.lib.connect(int32(len(args)), cStrings(args))
}

// statement is one request. With rows set, sql is an INSERT without a FORMAT clause.
type statement struct {
	sql      string
	format   string
	database string
	settings map[string]string
	params   map[string]string
	rows     []byte
}

// run uses a connection of its own, since settings belong to the connection.
func (e *Engine) run(s statement) ([]byte, error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.anchor == nil {
		return nil, errors.New("the embedded engine is closed")
	}
	if strings.ContainsRune(s.sql, 0) {
		return nil, errors.New("the statement contains a NUL byte")
	}
	conn := e.connect()
	if conn == nil {
		return nil, errors.New("the embedded engine refused a connection")
	}
	defer e.lib.closeConn(conn)

	for _, setup := range s.setup() {
		if _, err := e.query(*conn, statement{sql: setup, format: "Null"}); err != nil {
			return nil, err
		}
	}
	if s.rows != nil {
		return nil, e.insert(*conn, s)
	}
	return e.query(*conn, s)
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, "'", `\'`, "`", "\\`")

func (s statement) setup() []string {
	var statements, assignments []string
	if s.database != "" {
		statements = append(statements, "USE `"+quoteEscaper.Replace(s.database)+"`")
	}
	for name, value := range s.settings {
		assignments = append(assignments, "`"+quoteEscaper.Replace(name)+"` = '"+quoteEscaper.Replace(value)+"'")
	}
	if len(assignments) > 0 {
		statements = append(statements, "SET "+strings.Join(assignments, ", "))
	}
	return statements
}

func (e *Engine) query(conn uintptr, s statement) ([]byte, error) {
	var names, values []string
	for name, value := range s.params {
		names, values = append(names, name), append(values, value)
	}
	return e.take(e.lib.query(conn, s.sql, s.format, cStrings(names), cStrings(values), uintptr(len(names))))
}

func (e *Engine) insert(conn uintptr, s statement) error {
	stream := e.lib.startInsert(conn, s.sql, s.format)
	defer e.lib.destroyInsert(stream)
	if message := e.lib.insertError(stream); message != "" {
		return errors.New(message)
	}
	if e.lib.appendInsert(stream, unsafe.SliceData(s.rows), uintptr(len(s.rows))) != 0 {
		return fmt.Errorf("the engine refused the rows: %s", e.lib.insertError(stream))
	}
	_, err := e.take(e.lib.finishInsert(stream))
	return err
}

// take copies a result out of C memory and frees it.
func (e *Engine) take(result uintptr) ([]byte, error) {
	if result == 0 {
		return nil, errors.New("the engine gave no result")
	}
	defer e.lib.destroyResult(result)
	if message := e.lib.resultError(result); message != "" {
		return nil, errors.New(message)
	}
	length := e.lib.resultLength(result)
	if length == 0 {
		return nil, nil
	}
	return bytes.Clone(unsafe.Slice(e.lib.resultBuffer(result), length)), nil
}
