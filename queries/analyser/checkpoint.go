package analyser

import (
	"context"
	"embed"
	"encoding/json"
	"time"

	"github.com/fleetline/fleetline/schema/store"
)

//go:embed *.sql
var sqlFiles embed.FS
var sqlFile = store.ParseSQL(sqlFiles)

// revision rises when the analyses change, so that stored history is judged again.
const revision = 6

// An insert can become visible this long after a later one.
const overlap = time.Minute

// checkpoint says how far the analyser has got, in the order of insertion, and under which rules.
type checkpoint struct {
	Settings  Settings
	Revision  int
	Catalogue string
	// Through is the time of the latest insert that was analysed, on the database's clock, in microseconds.
	Through int64
	// Done holds the number of touches of each insert within the overlap.
	Done map[string]uint64

	version uint64
	// fresh names the inserts that the checkpoint before had not seen.
	fresh []string
}

func readCheckpoint(ctx context.Context, db *store.Store) (c checkpoint, err error) {
	var version uint64
	err = db.Scan(ctx, "SELECT version, doc FROM analyser_state ORDER BY version DESC LIMIT 1", nil, []any{&version, store.JSON(&c)}, nil)
	c.version = version
	return c, err
}

func (c checkpoint) write(ctx context.Context, db *store.Store) error {
	doc, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return db.Insert(ctx, "analyser_state (version, doc)", [][]any{{c.version, string(doc)}})
}

func (c checkpoint) sameRules(other checkpoint) bool {
	return c.Settings.Thresholds == other.Settings.Thresholds && c.Revision == other.Revision && c.Catalogue == other.Catalogue
}

type insert struct {
	id      string
	at      int64
	touches uint64
}

// advance returns the checkpoint that follows once all that has been touched is analysed.
func (c checkpoint) advance(ctx context.Context, db *store.Store, settings Settings, catalogue string) (checkpoint, error) {
	next := checkpoint{
		Settings: settings, Revision: revision, Catalogue: catalogue, Through: c.Through, Done: map[string]uint64{}, version: c.version + 1,
	}
	inserts, err := store.Select(ctx, db, sqlFile("inserts.sql"), store.Params{"from": c.from()}, func(i *insert) []any {
		return []any{&i.id, &i.at, &i.touches}
	})
	if err != nil {
		return c, err
	}
	for _, i := range inserts {
		next.Through = max(next.Through, i.at)
		if c.Done[i.id] != i.touches {
			next.fresh = append(next.fresh, i.id)
		}
	}
	for _, i := range inserts {
		if i.at >= next.Through-overlap.Microseconds() {
			next.Done[i.id] = i.touches
		}
	}
	return next, nil
}

func (c checkpoint) from() int64 { return c.Through - overlap.Microseconds() }

func (c checkpoint) touchesUntil(ctx context.Context, db *store.Store, next checkpoint) ([]store.Touch, error) {
	if !next.sameRules(c) || c.Through > 0 && next.Through-c.Through > (store.TouchesKept-overlap).Microseconds() {
		return store.Select(ctx, db, sqlFile("everything.sql"), nil, touchColumns)
	}
	return store.Select(ctx, db, sqlFile("touches.sql"), store.Params{"from": c.from(), "inserts": store.Texts(next.fresh)}, touchColumns)
}

func touchColumns(t *store.Touch) []any {
	return append(append([]any{&t.Topic}, store.KeyColumns(&t.Key)...), &t.Since, &t.Until)
}
