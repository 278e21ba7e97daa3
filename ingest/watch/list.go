package watch

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetline/fleetline/ingest/track"
	"github.com/fleetline/fleetline/ingest/tree"
)

const pageSize = "500"

// list reads a kind page by page and item by item, so that memory holds one
// decoded object at a time, whether or not the server has streaming lists.
func (k *kindWatcher) list(ctx context.Context, at endpoint) error {
	select {
	case k.listSlots <- struct{}{}:
		defer func() { <-k.listSlots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	asked := k.api.now()
	// Every page is from the snapshot that the first one took.
	var answered time.Time
	k.tracker.BeginList()
	query := url.Values{"limit": {pageSize}}
	for {
		body, err := k.api.open(ctx, at.path(), query)
		if err != nil {
			return err
		}
		if answered.IsZero() {
			// A clock set back must not date a sighting before the listing that vouches for it.
			answered = latest(k.api.now(), k.started)
		}
		page, err := readPage(json.NewDecoder(body), func(object tree.Map) error {
			// The items of built-in lists have neither.
			object["apiVersion"], object["kind"] = at.apiVersion, at.kind
			return k.report(track.Sighting{Action: track.Listed, Object: object, At: answered, NotBefore: k.caughtUp})
		})
		if err = errors.Join(err, body.Close()); err != nil {
			return err
		}
		if page.Continue != "" {
			query.Set("continue", page.Continue)
			continue
		}
		if err := k.tracker.EndList(k.caughtUp, answered, k.send); err != nil {
			return err
		}
		k.position, k.caughtUp = page.ResourceVersion, asked
		k.update(func(s *status) { s.completeSince = answered })
		return nil
	}
}

func readPage(decoder *json.Decoder, visit func(tree.Map) error) (page metav1.ListMeta, err error) {
	decoder.UseNumber()
	if _, err := decoder.Token(); err != nil {
		return page, err
	}
	hasItems := false
	for decoder.More() {
		field, err := decoder.Token()
		switch {
		case err != nil:
		case field == "items":
			hasItems, err = true, readItems(decoder, visit)
		case field == "metadata":
			err = decoder.Decode(&page)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return page, err
		}
	}
	// Nothing else must pass for a whole list: what it lacks would count as deleted.
	if _, err = decoder.Token(); err == nil && !hasItems {
		err = errors.New("the answer is not a list")
	}
	return page, err
}

func readItems(decoder *json.Decoder, visit func(tree.Map) error) error {
	if opening, err := decoder.Token(); err != nil || opening == nil {
		return err
	}
	for decoder.More() {
		var object tree.Map
		if err := decoder.Decode(&object); err != nil {
			return err
		}
		if object == nil {
			continue
		}
		if err := visit(object); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}
