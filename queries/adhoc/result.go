package adhoc

import (
	"context"
	"encoding/json"
	"fmt"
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

// rowFunction has the engine spell the values, since it knows all its types.
const rowFunction = "formatRow('JSONCompactEachRow', *)"

// read runs a SELECT that is ours or has passed the guard.
func (r runner) read(ctx context.Context, sql string, params store.Params) (Result, error) {
	result := Result{Rows: []json.RawMessage{}}
	err := r.db.Each(ctx, r.query("DESCRIBE "+subquery(sql), params), func(row store.Row) error {
		var column Column
		err := row.Scan(&column.Name, &column.Type)
		result.Columns = append(result.Columns, column)
		return err
	})
	if err != nil {
		return Result{}, err
	}
	keys := distinguish(result.Columns)

	wrapped := fmt.Sprintf("SELECT %s FROM %s LIMIT %d", rowFunction, subquery(sql), uint64(r.limits.Rows)+1)
	err = r.db.Each(ctx, r.query(wrapped, params), func(row store.Row) error {
		if len(result.Rows) == r.limits.Rows {
			result.Truncated = true
			return nil
		}
		var values string
		if err := row.Scan(&values); err != nil {
			return err
		}
		object, err := objectOf(keys, values)
		result.Rows = append(result.Rows, object)
		return err
	})
	return result, err
}

// distinguish renames repeated columns, and returns each name as a JSON key.
func distinguish(columns []Column) [][]byte {
	given, used := map[string]bool{}, map[string]bool{}
	for _, column := range columns {
		given[column.Name] = true
	}
	keys := make([][]byte, len(columns))
	for i, column := range columns {
		name := column.Name
		for n := 2; used[name] || name != column.Name && given[name]; n++ {
			name = fmt.Sprintf("%s_%d", column.Name, n)
		}
		used[name], columns[i].Name = true, name
		keys[i], _ = json.Marshal(name) // A string always marshals.
	}
	return keys
}

// objectOf pairs keys with a JSON array of values.
func objectOf(keys [][]byte, array string) (json.RawMessage, error) {
	var values []json.RawMessage
	if json.Unmarshal([]byte(strings.ToValidUTF8(array, "\uFFFD")), &values) != nil || len(values) != len(keys) {
		return nil, &Failed{Message: "a row cannot be written as JSON; convert unusual types with toString"}
	}
	object := []byte{'{'}
	for i, value := range values {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(append(object, keys[i]...), ':'), value...)
	}
	return append(object, '}'), nil
}
