// Package analyser keeps the stored conclusions up to date with the records.
//
// Conclusions depend only on which records are stored, never on the order in
// which they came or on when a pass ran. Running a pass twice is harmless.
package analyser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/fleetline/fleetline/queries/evidence"
	"github.com/fleetline/fleetline/queries/evidence/hublink"
	"github.com/fleetline/fleetline/queries/evidence/mention"
	"github.com/fleetline/fleetline/queries/evidence/repeat"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/schema/store"
)

// subjectsAtOnce bounds the memory of a pass.
const subjectsAtOnce = 5000

// Analyser is safe for concurrent use.
type Analyser struct {
	// Compare is given from outside, since comparing is the business of ingest. Without it, snapshots stay baselines.
	Compare Compare

	db       *store.Store
	settings Settings
	// stored is set once the settings are. From then on those of whichever process started last apply.
	stored atomic.Bool
	// mirrors is used only under store.LockConclusions.
	mirrors *hublink.Memory
}

// New returns an analyser. A zero setting stays as it was last stored.
func New(db *store.Store, settings Settings) *Analyser {
	return &Analyser{db: db, settings: settings, mirrors: hublink.NewMemory()}
}

// Pass returns once everything that was stored before the call has been analysed, by this process or another.
func (a *Analyser) Pass(ctx context.Context) error {
	// Many passes find nothing to do, and on a server the lock costs more than seeing that.
	if !a.db.Embedded() {
		if last, _, err := a.plan(ctx); err != nil || last == nil {
			return err
		}
	}
	return a.db.WithLock(ctx, store.LockConclusions, func(ctx context.Context) error {
		last, next, err := a.plan(ctx)
		if err != nil || last == nil {
			return err
		}
		rules, err := next.Settings.rules()
		if err != nil {
			return err
		}
		touches, err := last.touchesUntil(ctx, a.db, next)
		if err == nil {
			err = a.analyse(ctx, touches, rules, !next.sameRules(*last))
		}
		if err == nil {
			err = next.write(ctx, a.db)
		}
		if err != nil {
			return fmt.Errorf("analysing: %w", err)
		}
		a.stored.Store(true)
		return nil
	})
}

// plan returns the stored checkpoint and the next, or nil if there is nothing new.
func (a *Analyser) plan(ctx context.Context) (_ *checkpoint, next checkpoint, err error) {
	last, err := readCheckpoint(ctx, a.db)
	if err != nil {
		return nil, next, fmt.Errorf("reading the analyser's checkpoint: %w", err)
	}
	settings := a.settings
	if a.stored.Load() && last.version > 0 {
		settings = Settings{}
	}
	settings = settings.over(last.Settings)
	rules, err := settings.rules()
	if err != nil {
		return nil, next, err
	}
	if next, err = last.advance(ctx, a.db, settings, rules.Catalogue.Version()); err != nil {
		return nil, next, fmt.Errorf("analysing: %w", err)
	}
	if next.sameRules(last) && len(next.fresh) == 0 {
		a.stored.Store(true)
		return nil, next, nil
	}
	return &last, next, nil
}

// Reconsider has the next pass judge all stored history again. The caller holds store.LockConclusions.
func Reconsider(ctx context.Context, db *store.Store) error {
	last, err := readCheckpoint(ctx, db)
	if err != nil {
		return err
	}
	last.Revision, last.version = 0, last.version+1
	return last.write(ctx, db)
}

func (a *Analyser) analyse(ctx context.Context, touches []store.Touch, rules evidence.Rules, newRules bool) error {
	q, again := evidence.New(ctx, a.db, rules), worklist{}
	q.Try(func() error { return repeat.Mark(ctx, a.db, about(touches, store.TouchEvents)) })
	q.Try(func() error {
		mentioned, err := mention.Index(ctx, a.db, rules.Catalogue, about(touches, store.TouchEvents))
		touches = append(touches, mentioned...)
		return err
	})
	q.Try(func() error { return again.addDue(ctx, a.db, touches) })
	var topics []string
	for _, detector := range a.detectors() {
		topics = append(topics, detector.Topic())
	}
	again.addInterested(q, touches, topics)
	if newRules {
		q.Try(func() error { return again.add(ctx, a.db, judgedSQL, nil) })
	}
	for _, detector := range a.detectors() {
		subjects := again[detector.Topic()]
		q.Try(func() error {
			touched, err := detector.Subjects(q, touches)
			subjects = append(subjects, touched...)
			return err
		})
		// A namespace's content stays together, since it is often judged together.
		slices.SortFunc(subjects, func(a, b record.Key) int {
			return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Namespace, b.Namespace), a.Compare(b))
		})
		for some := range slices.Chunk(slices.Compact(subjects), subjectsAtOnce) {
			q.Try(func() error { return judge(evidence.New(ctx, a.db, rules), detector, some) })
		}
	}
	return q.Err()
}
