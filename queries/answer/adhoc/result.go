package adhoc

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/fleetline/fleetline/schema/store"
)

// Column is one column of a result, with its ClickHouse type.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Result is a query's answer.
type Result struct {
	// Columns have distinct names: a repeated one gets _2, _3 and so on.
	Columns []Column `json:"columns"`
	// Rows are JSON objects with their keys in column order.
	Rows []json.RawMessage `json:"rows"`
	// Truncated means that there were more rows than the limit.
	Truncated bool `json:"truncated"`
}

// Receiver takes a result: its columns, and then each row as JSON values.
type Receiver interface {
	Begin(columns []Column) error
	Row(values []json.RawMessage) error
}

// Collector is a Receiver that keeps the whole result.
type Collector struct {
	Result
	keys Keys
}

// Begin implements Receiver.
func (c *Collector) Begin(columns []Column) error {
	c.Columns, c.Rows, c.keys = columns, []json.RawMessage{}, KeysOf(columns)
	return nil
}

// Row implements Receiver.
func (c *Collector) Row(values []json.RawMessage) error {
	c.Rows = append(c.Rows, c.keys.Object(values))
	return nil
}

// rowFunction has the engine spell the values, since it knows all its types.
const rowFunction = "formatRow('JSONCompactEachRow', *)"

// read runs a SELECT that is ours or has passed the guard.
func (r runner) read(ctx context.Context, sql string, params store.Params) (truncated bool, err error) {
	var columns []Column
	err = r.db.Each(ctx, r.query("DESCRIBE "+subquery(sql), params), func(row store.Row) error {
		var column Column
		err := row.Scan(&column.Name, &column.Type)
		columns = append(columns, column.plain())
		return err
	})
	if err != nil {
		return false, err
	}
	distinguish(columns)
	if err := r.to.Begin(columns); err != nil {
		return false, err
	}

	query, rows := r.query(fmt.Sprintf("SELECT %s FROM %s LIMIT %d", rowFunction, subquery(sql), uint64(r.limits.Rows)+1), params), 0
	err = r.db.Each(ctx, query, func(row store.Row) error {
		if rows++; rows > r.limits.Rows {
			return nil
		}
		var array string
		if err := row.Scan(&array); err != nil {
			return err
		}
		var values []json.RawMessage
		if json.Unmarshal([]byte(strings.ToValidUTF8(array, "\uFFFD")), &values) != nil || len(values) != len(columns) {
			return &Failed{Message: "a row cannot be written as JSON; convert unusual types with toString"}
		}
		return r.to.Row(values)
	})
	return rows > r.limits.Rows, err
}

var merged = regexp.MustCompile(`^SimpleAggregateFunction\(\w+, (.*)\)$`)

// plain leaves out how a table merges a column, which makes no difference to its values.
func (c Column) plain() Column {
	return Column{Name: c.Name, Type: merged.ReplaceAllString(c.Type, "$1")}
}

// distinguish renames repeated columns.
func distinguish(columns []Column) {
	given, used := map[string]bool{}, map[string]bool{}
	for _, column := range columns {
		given[column.Name] = true
	}
	for i, column := range columns {
		name := column.Name
		for n := 2; used[name] || name != column.Name && given[name]; n++ {
			name = fmt.Sprintf("%s_%d", column.Name, n)
		}
		used[name], columns[i].Name = true, name
	}
}

// Keys are a result's column names, as JSON.
type Keys [][]byte

// KeysOf spells the names once for all rows.
func KeysOf(columns []Column) Keys {
	keys := make(Keys, len(columns))
	for i, column := range columns {
		keys[i], _ = json.Marshal(column.Name) // A string always marshals.
	}
	return keys
}

// Object pairs the keys with a row's values, in order.
func (k Keys) Object(values []json.RawMessage) json.RawMessage {
	object := []byte{'{'}
	for i, value := range values {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(append(object, k[i]...), ':'), value...)
	}
	return append(object, '}')
}
