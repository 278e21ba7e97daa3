package adhoc

import (
	"context"

	"github.com/fleetline/fleetline/schema/store"
)

// View is one of the views that users' SQL reads, as the database describes it.
type View struct {
	Name    string       `json:"name"`
	Comment string       `json:"comment"`
	Columns []ViewColumn `json:"columns"`
}

// ViewColumn is a column with its meaning.
type ViewColumn struct {
	Column
	Comment string `json:"comment"`
}

// Schema lists the views by name.
func Schema(ctx context.Context, db *store.Store) (views []View, err error) {
	var view View
	var column ViewColumn
	err = db.Scan(ctx, sqlFile("schema.sql"), nil, []any{&view.Name, &view.Comment, &column.Name, &column.Type, &column.Comment}, func() {
		if len(views) == 0 || views[len(views)-1].Name != view.Name {
			views = append(views, view)
		}
		column.Column = column.plain()
		last := &views[len(views)-1]
		last.Columns = append(last.Columns, column)
	})
	return views, err
}
