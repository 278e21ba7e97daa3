package files

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/fleetline/fleetline/ingest/object/tree"
)

// receipts goes by observedAt, and sorts in case streams were merged carelessly.
type receipts struct {
	window       []watchEvent
	size         int
	since, until time.Time
}

func (c *receipts) add(event watchEvent, _ tree.Map) ([]watchEvent, error) {
	if event.at.IsZero() {
		return nil, errors.New(`the watch event has no "observedAt", though those before it have; import what follows as a file of its own`)
	}
	widen(&c.since, &c.until, event.at)
	if c.window, c.size = append(c.window, event), c.size+len(event.Object); c.size > sortWindowBytes {
		return c.flush(), nil
	}
	return nil, nil
}

func (c *receipts) flush() (ready []watchEvent) {
	slices.SortStableFunc(c.window, func(a, b watchEvent) int {
		return cmp.Or(a.at.Compare(b.at), cmp.Compare(len(a.version), len(b.version)), cmp.Compare(a.version, b.version))
	})
	ready, c.window, c.size = c.window, nil, 0
	return ready
}

func (c *receipts) span() (start, since, until time.Time) { return c.since, c.since, c.until }
