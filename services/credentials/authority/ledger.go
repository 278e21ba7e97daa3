package authority

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"time"
)

const ledgerVersion = 1

// never stands for no expiry, so that it compares like any other.
var never = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// ledger says what has been issued and revoked.
type ledger struct {
	Version  int              `json:"version"`
	Clusters map[string]Entry `json:"clusters"`
	// Revoked maps the salt of each revoked cluster's key to when its last credential expires.
	Revoked map[string]time.Time `json:"revoked"`
	// Services holds the salts of the services' keys. All but the last are revoked.
	Services []string `json:"services"`
}

// Entry is what is known of one cluster.
type Entry struct {
	// Salt names the cluster's key. A renewal keeps it, so one revocation ends every credential that the cluster has had.
	Salt string `json:"salt,omitempty"`
	// Expires is that of the credential that lasts longest.
	Expires time.Time `json:"expires,omitzero"`
	// RevokedAt stops a registrar from issuing again.
	RevokedAt time.Time `json:"revokedAt,omitzero"`
	// Enrolled marks a registrar's cluster, and LeftAt is when its add-on was found gone.
	Enrolled bool      `json:"enrolled,omitempty"`
	LeftAt   time.Time `json:"leftAt,omitzero"`
}

// Forever reports whether a credential of the cluster never expires.
func (e Entry) Forever() bool { return e.Expires.Equal(never) }

// The states of a cluster's credential.
const (
	Valid   = "valid"
	Expired = "expired"
	Revoked = "revoked"
	// Leaving is valid, for a cluster whose add-on has gone.
	Leaving = "leaving"
)

// State is one of the four.
func (e Entry) State() string {
	switch {
	case !e.RevokedAt.IsZero():
		return Revoked
	case time.Now().After(e.Expires):
		return Expired
	case !e.LeftAt.IsZero():
		return Leaving
	}
	return Valid
}

func newSalt() string { return rand.Text()[:16] }

func newLedger() ledger {
	return ledger{Version: ledgerVersion, Clusters: map[string]Entry{}, Revoked: map[string]time.Time{}, Services: []string{newSalt()}}
}

// encode compresses, since a Secret holds only 1 MiB.
func (l ledger) encode() []byte {
	var text bytes.Buffer
	zipped := gzip.NewWriter(&text)
	// A buffer takes everything, and the times are in range.
	_ = json.NewEncoder(zipped).Encode(l)
	_ = zipped.Close()
	return text.Bytes()
}

func decodeLedger(file []byte) (ledger, error) {
	l := newLedger()
	var text []byte
	zipped, err := gzip.NewReader(bytes.NewReader(file))
	if err == nil {
		text, err = io.ReadAll(zipped)
	}
	if err == nil {
		err = json.Unmarshal(text, &l)
	}
	switch {
	case l.Version > ledgerVersion:
		return l, fmt.Errorf("it has format %d and this Fleetline knows only %d; upgrade Fleetline (nothing was changed)",
			l.Version, ledgerVersion)
	case err != nil:
		// An empty ledger in its place would undo every revocation.
		return l, fmt.Errorf("%s is missing or damaged (%w); restore it from a backup", ledgerFile, err)
	}
	return l, nil
}

func (l ledger) forgetExpired(now time.Time) {
	// A server's clock may be behind.
	cutoff := now.Add(-24 * time.Hour)
	maps.DeleteFunc(l.Revoked, func(_ string, expires time.Time) bool { return expires.Before(cutoff) })
}
