package files

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/fleetline/fleetline/ingest/files/archive"
	"github.com/fleetline/fleetline/ingest/files/snapshot"
	"github.com/fleetline/fleetline/ingest/files/table"
	"github.com/fleetline/fleetline/schema/record"
)

// pendingTable waits for the other files, which may name its cluster and its time.
type pendingTable struct {
	table.Table
	file archive.File
}

func (r *reader) table(file archive.File, text io.Reader, line int, command string) error {
	t, err := table.Read(text, line, command)
	switch {
	case errors.Is(err, table.ErrNoEvents):
		return foreign{err}
	case r.Cluster == "" && !file.Packed && len(t.Rows) > 0:
		return ErrNeedsCluster
	case t.Described:
		r.noteFormat("describe")
	default:
		r.noteFormat("Event table")
	}
	if r.skip("line", "no row of the table; a message that goes on there was read without its end",
		place(file, t.FirstStray), t.Strays); len(t.Rows) > 0 {
		r.tables = append(r.tables, pendingTable{t, archive.File{Name: file.Name, Modified: file.Modified}})
	}
	return err
}

func (r *reader) emitTable(cluster string, t pendingTable) {
	clock := snapshot.Clock{Given: r.At}
	clock.Stated, _ = above(r.stated, t.file.Name)
	clock.NoteFile(t.file.Modified)
	if g, _ := above(r.gathers, t.file.Name); g != nil && clock.Modified.IsZero() {
		clock.Modified, _ = g.Taken()
	}
	if clock.Modified.IsZero() {
		clock.NoteFile(time.Now())
	}
	at, dating := clock.Taken()
	// Of several imports of one table, the user's latest word stands, and else the earliest copy.
	reading := record.MaxTime.UnixMicro() - at.UnixMicro()
	if dating == record.DatedByUser {
		reading = record.MaxTime.UnixMicro() + time.Now().UnixMicro()
	}
	r.noteDating(at, dating, false)
	events, redactor := t.Events(at, reading), r.redactor(cluster)
	for i, row := range t.Rows {
		r.countRow(row, events[i])
		events[i].Message = redactor.Text(row.Message)
	}
	for some := range slices.Chunk(events, 500) {
		_ = r.emit(cluster, record.Batch{Events: some}) // The reader keeps the failure.
	}
	_ = r.emit(cluster, record.Batch{Coverage: []record.Coverage{snapshot.Span(record.TableSource+t.Digest(), at, dating)}})
}
