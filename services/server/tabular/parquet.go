package tabular

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/fleetline/fleetline/queries/answer/adhoc"
)

// A row group is held in memory until it is full.
const rowsPerGroup = 50_000

type parquetWriter struct {
	out     io.Writer
	file    *parquet.GenericWriter[any]
	columns []parquetColumn
}

type parquetColumn struct {
	scalar
	name string
	list bool
}

// scalar is how one ClickHouse type is stored.
type scalar struct {
	node parquet.Node
	read func(json.RawMessage) (parquet.Value, error)
}

func decoded[T any](node parquet.Node, convert func(T) parquet.Value) scalar {
	return scalar{node, func(text json.RawMessage) (parquet.Value, error) {
		var value T
		err := json.Unmarshal(text, &value)
		return convert(value), err
	}}
}

var scalars = []struct {
	types *regexp.Regexp
	scalar
}{
	{regexp.MustCompile(`^Bool$`), decoded(parquet.Leaf(parquet.BooleanType), parquet.BooleanValue)},
	{regexp.MustCompile(`^UInt64$`), decoded(parquet.Uint(64), func(n uint64) parquet.Value { return parquet.Int64Value(int64(n)) })},
	{regexp.MustCompile(`^U?Int(8|16|32|64)$`), decoded(parquet.Int(64), parquet.Int64Value)},
	{regexp.MustCompile(`^Float\d+$`), decoded(parquet.Leaf(parquet.DoubleType), parquet.DoubleValue)},
	{
		regexp.MustCompile(`^DateTime`),
		decoded(parquet.Timestamp(parquet.Microsecond), func(t time.Time) parquet.Value { return parquet.Int64Value(t.UnixMicro()) }),
	},
	{regexp.MustCompile(`^Date(32)?$`), decoded(parquet.Date(), func(day string) parquet.Value {
		t, _ := time.Parse(time.DateOnly, day) // The engine spells every date so.
		return parquet.Int32Value(int32(t.Unix() / 86_400))
	})},
}

// Every other type is its text, as in CSV, so that no digit is lost.
var asText = scalar{parquet.String(), func(value json.RawMessage) (parquet.Value, error) {
	return parquet.ByteArrayValue([]byte(Texts([]json.RawMessage{value}, "")[0])), nil
}}

var wrapper = regexp.MustCompile(`^(?:Nullable|LowCardinality)\((.*)\)$`)

// unwrapped leaves out what only says how a type is stored, or that it may be null.
func unwrapped(name string) string {
	for wrapper.MatchString(name) {
		name = wrapper.ReplaceAllString(name, "$1")
	}
	return name
}

func columnOf(column adhoc.Column) parquetColumn {
	c, name := parquetColumn{scalar: asText, name: column.Name}, unwrapped(column.Type)
	if element, isArray := strings.CutPrefix(name, "Array("); isArray {
		c.list, name = true, unwrapped(strings.TrimSuffix(element, ")"))
	}
	for _, known := range scalars {
		if known.types.MatchString(name) {
			c.scalar = known.scalar
			break
		}
	}
	return c
}

// inOrder keeps the query's order of columns, where a Group would sort them by name.
type inOrder struct {
	parquet.Group
	fields []parquet.Field
}

func (o inOrder) Fields() []parquet.Field { return o.fields }

func (w *parquetWriter) Begin(columns []adhoc.Column) error {
	root := inOrder{Group: parquet.Group{}}
	for _, column := range columns {
		c := columnOf(column)
		node := parquet.Optional(c.node)
		if c.list {
			node = parquet.List(node)
		}
		w.columns, root.Group[c.name] = append(w.columns, c), node
		root.fields = append(root.fields, parquet.Group{c.name: node}.Fields()...)
	}
	w.file = parquet.NewGenericWriter[any](w.out, parquet.NewSchema("result", root), parquet.Compression(&parquet.Zstd),
		parquet.MaxRowsPerRowGroup(rowsPerGroup))
	return nil
}

func (w *parquetWriter) Row(values []json.RawMessage) error {
	var row parquet.Row
	for i, column := range w.columns {
		// A definition level counts the optional and repeated steps that are there on the way to a value.
		items, defined := values[i:i+1:i+1], 0
		if column.list {
			items, defined = nil, 1
			if err := json.Unmarshal(values[i], &items); err != nil {
				return err
			}
		}
		if len(items) == 0 {
			row = append(row, parquet.NullValue().Level(0, 0, i))
		}
		for j, item := range items {
			if string(item) == "null" {
				row = append(row, parquet.NullValue().Level(min(j, 1), defined, i))
				continue
			}
			value, err := column.read(item)
			if err != nil {
				return fmt.Errorf("the column %s does not fit Parquet (%w); convert it with toString", column.name, err)
			}
			row = append(row, value.Level(min(j, 1), defined+1, i))
		}
	}
	_, err := w.file.WriteRows([]parquet.Row{row})
	return err
}

func (w *parquetWriter) End() error { return w.file.Close() }
