// Package authority issues and revokes NATS credentials, and keeps the certificates of Fleetline's servers.
//
// It uses NATS's operator mode. A server holds only public keys and a list of what is revoked, so issuing needs no server at all.
// Clusters sign in to an account of their own, which has no JetStream and may only send to the services' account.
package authority

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"time"
)

// The names of an authority's files. Those outside a folder must stay with whoever issues credentials.
const (
	keyFile    = "authority.key"
	caKeyFile  = "ca.key"
	ledgerFile = "ledger.json.gz"

	TrustFile   = "server/trust.conf"
	CAFile      = "server/ca.crt"
	CertFile    = "server/tls.crt"
	CertKeyFile = "server/tls.key"
	// The web's certificate has a key of its own, which cannot join a NATS cluster.
	WebCertFile    = "web/tls.crt"
	WebCertKeyFile = "web/tls.key"
	ServiceFile    = "service/nats.creds"
)

var allFiles = []string{keyFile, caKeyFile, ledgerFile, CAFile, CertKeyFile, CertFile, WebCertKeyFile, WebCertFile, ServiceFile, TrustFile}

// Files are an authority's files by name.
type Files map[string][]byte

// Storage is where an authority is kept.
type Storage interface {
	fmt.Stringer
	// Read returns no files if there is no authority yet.
	Read(ctx context.Context) (Files, error)
	// Update stores what change does to the files, unless it fails. It may call change again if another writer came first.
	Update(ctx context.Context, change func(Files) error) error
}

// ErrMissing means that a Storage holds no authority.
var ErrMissing = errors.New("there is no authority")

// Authority is a Storage's content at one moment.
type Authority struct {
	files  Files
	keys   keys
	ledger ledger
	now    time.Time
}

// Load reads an authority. Changes to it are not stored.
func Load(ctx context.Context, storage Storage) (*Authority, error) {
	files, err := storage.Read(ctx)
	if err != nil {
		return nil, err
	}
	return open(storage, files)
}

// Edit stores what change does to an authority, and returns the result.
func Edit(ctx context.Context, storage Storage, change func(*Authority) error) (a *Authority, err error) {
	// Updating would leave a folder behind at a mistyped path.
	if _, err := Load(ctx, storage); err != nil {
		return nil, err
	}
	return edit(ctx, storage, false, change)
}

// Init makes an authority unless there is one, adds hosts to its servers' certificates, and renews those when they are due.
func Init(ctx context.Context, storage Storage, hosts []string) (*Authority, error) {
	if err := CheckHosts(hosts); err != nil {
		return nil, err
	}
	return edit(ctx, storage, true, func(a *Authority) error { return a.certify(hosts) })
}

func edit(ctx context.Context, storage Storage, create bool, change func(*Authority) error) (a *Authority, err error) {
	err = storage.Update(ctx, func(files Files) error {
		// The trust file is written last, so without it no server has used what an interrupted start left.
		if create && len(files[TrustFile]) == 0 && (len(files[keyFile]) == 0 || len(files[ledgerFile]) == 0) {
			clear(files)
			files[keyFile], files[ledgerFile] = []byte(rand.Text()+rand.Text()+"\n"), newLedger().encode()
		}
		if a, err = open(storage, maps.Clone(files)); err != nil {
			return err
		}
		if err := change(a); err != nil {
			return err
		}
		if err := a.settle(); err != nil {
			return err
		}
		maps.Copy(files, a.files)
		return nil
	})
	return a, err
}

func open(storage Storage, files Files) (_ *Authority, err error) {
	switch {
	case len(files[keyFile]) == 0 && len(files[TrustFile]) > 0:
		return nil, fmt.Errorf("%s has a server's files but no %s; name the authority itself, or restore it from a backup",
			storage, keyFile)
	case len(files[keyFile]) == 0:
		return nil, fmt.Errorf("%w in %s; check --authority, or make one with `fleetline credential init`", ErrMissing, storage)
	}
	a := &Authority{files: files, keys: deriveKeys(files[keyFile]), now: time.Now().UTC().Truncate(time.Second)}
	if a.ledger, err = decodeLedger(files[ledgerFile]); err != nil {
		return nil, fmt.Errorf("the authority in %s cannot be used: %w", storage, err)
	}
	return a, nil
}

// settle brings the files that follow from the ledger up to date.
func (a *Authority) settle() error {
	a.ledger.forgetExpired(a.now)
	a.files[ledgerFile] = a.ledger.encode()
	return errors.Join(a.writeServiceCredential(), a.writeTrust())
}
