// Package analysis keeps the stored conclusions up to date with the records.
//
// Conclusions depend only on which records are stored, never on the order in
// which they came or on when a pass ran. Running a pass twice is harmless.
package analysis

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fleetline/fleetline/queries/catalogue"
	"github.com/fleetline/fleetline/queries/hotloop"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// Settings are the thresholds. Changing one has all stored history judged again.
type Settings struct {
	// StallAfter is how long a deletion may take beyond any grace period.
	StallAfter time.Duration
	// HotWrites is how many meaningless writes to one object in a minute make a loop.
	HotWrites int
}

// Defaults apply until other settings are given.
var Defaults = Settings{StallAfter: time.Minute, HotWrites: 30}

// namesAtOnce bounds the memory of a pass.
const namesAtOnce = 5000

// Analyser is safe for concurrent use.
type Analyser struct {
	db       *store.Store
	settings Settings
	turn     chan struct{}
}

// New returns an analyser. A zero setting stays as it was last stored.
func New(db *store.Store, settings Settings) *Analyser {
	return &Analyser{db: db, settings: settings, turn: make(chan struct{}, 1)}
}

// Pass returns once everything that was stored before the call has been analysed.
func (a *Analyser) Pass(ctx context.Context) error {
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	last, err := readCheckpoint(ctx, a.db)
	if err != nil {
		return fmt.Errorf("reading the analyser's checkpoint: %w", err)
	}
	touches, next, err := last.advance(ctx, a.db, a.settings)
	if err == nil && next.version != last.version {
		if err = a.analyse(ctx, touches, next.Settings); err == nil {
			err = next.write(ctx, a.db)
		}
	}
	if err != nil {
		return fmt.Errorf("analysing: %w", err)
	}
	return nil
}

func (a *Analyser) analyse(ctx context.Context, touches []store.Touch, settings Settings) error {
	var names, kinds []record.Key
	var writes, news []store.Touch
	for _, touch := range touches {
		switch touch.Topic {
		case store.TouchObject:
			names = append(names, touch.Key)
		case store.TouchIdleWrites:
			if !catalogue.OnlyHeartbeats(touch.GroupKind()) {
				writes, kinds = append(writes, touch), append(kinds, touch.Key)
			}
		default:
			news = append(news, touch)
		}
	}
	revisited, err := due(ctx, a.db, news)
	if err != nil {
		return err
	}
	for _, subject := range revisited {
		if subject.Name == "" {
			kinds = append(kinds, subject)
		} else {
			names = append(names, subject)
		}
	}

	for some := range slices.Chunk(names, namesAtOnce) {
		if err := judgeNames(ctx, a.db, some, settings.StallAfter); err != nil {
			return err
		}
	}
	if err := hotloop.Update(ctx, a.db, writes, settings.HotWrites); err != nil {
		return err
	}
	slices.SortFunc(kinds, record.Key.Compare)
	return judgeLoops(ctx, a.db, slices.Compact(kinds))
}
