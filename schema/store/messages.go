package store

import (
	"context"
	"strings"

	"github.com/fleetline/fleetline/schema/record"
)

// Rejected is a message that the sink could not use.
type Rejected struct {
	Subject, Reason, Headers string
	Body                     []byte
}

// Quarantine keeps messages whole, so that nothing is thrown away.
func (s *Store) Quarantine(ctx context.Context, messages []Rejected) error {
	rows := make([][]any, len(messages))
	for i, m := range messages {
		rows[i] = []any{record.Digest(m.Subject, m.Headers, string(m.Body)), m.Subject, m.Reason, m.Headers, string(m.Body)}
	}
	return s.Insert(ctx, "quarantine_records (digest, subject, reason, headers, body)", rows)
}

// Fragment is one of the Parts of a batch, counted from 1.
type Fragment struct {
	Cluster, Batch string
	Part, Parts    int
	Body           []byte
}

// Assemble stores a fragment. It returns the whole batch once every part is there, and nil until then.
func (s *Store) Assemble(ctx context.Context, f Fragment) ([]byte, error) {
	row := []any{f.Cluster, f.Batch, uint32(f.Part), string(f.Body)}
	if err := s.Insert(ctx, "fragments (cluster, batch, part, body)", [][]any{row}); err != nil {
		return nil, err
	}
	const parts = " FROM fragments FINAL WHERE cluster = {cluster:String} AND batch = {batch:String}"
	params := Params{"cluster": f.Cluster, "batch": f.Batch}
	count, err := Column[uint64](ctx, s, "SELECT count()"+parts, params)
	if err != nil || count[0] < uint64(f.Parts) {
		return nil, err
	}
	bodies, err := Column[string](ctx, s, "SELECT body"+parts+" ORDER BY part", params)
	return []byte(strings.Join(bodies, "")), err
}
