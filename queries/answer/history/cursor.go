package history

import (
	"encoding/base64"
	"encoding/json"
	"errors"

	"github.com/fleetline/fleetline/schema/record"
)

// ErrBadCursor means that a cursor did not come from a page of the same object's history.
var ErrBadCursor = errors.New("the cursor is not from this object's history; start again without one")

// cursor carries enough for the next page to go on as if there had been no break.
type cursor struct {
	Subject string   `json:"subject"`
	After   position `json:"after"`
	// Base and Branch are the version of After's object that the next diff starts from.
	Base   string `json:"base,omitempty"`
	Branch string `json:"branch,omitempty"`
}

func parseCursor(text string, key record.Key) (cursor, error) {
	subject := record.Digest(key.Cluster, key.Group, key.Kind, key.Namespace, key.Name, key.UID)
	if text == "" {
		return cursor{Subject: subject}, nil
	}
	var c cursor
	decoded, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || json.Unmarshal(decoded, &c) != nil || c.Subject != subject {
		return cursor{}, ErrBadCursor
	}
	return c, nil
}

func (c cursor) String() string {
	encoded, _ := json.Marshal(c) // Strings and numbers always marshal.
	return base64.RawURLEncoding.EncodeToString(encoded)
}
