package authority

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/nats-io/jwt/v2"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
)

const (
	// MaxRevoked keeps the list that servers are sent within a NATS message, and the authority within a Secret.
	MaxRevoked = 5000
	// Routine revocations stop here, so that there is always room for an urgent one.
	maxRoutinelyRevoked = MaxRevoked - 1000

	// A shipper has two subscriptions at most, and sends parts of half this size.
	clusterSubscriptions, clusterPayload = 16, 1 << 20
)

// Clusters returns every cluster that has had a credential, unless a registrar has retired it.
func (a *Authority) Clusters() map[string]Entry { return maps.Clone(a.ledger.Clusters) }

// Issue returns a credentials file for a cluster, also a revoked one. Earlier ones that are not revoked stay valid. A term of 0 never ends.
func (a *Authority) Issue(cluster string, term time.Duration) ([]byte, error) {
	if err := record.CheckClusterName(cluster); err != nil {
		return nil, err
	}
	entry, expires := a.ledger.Clusters[cluster], never
	if term != 0 {
		expires = a.now.Add(term)
	}
	entry.Expires = record.Later(entry.Expires, expires)
	entry.Salt, entry.RevokedAt = cmp.Or(entry.Salt, newSalt()), time.Time{}
	a.ledger.Clusters[cluster] = entry
	return a.clusterCredential(cluster, entry.Salt, expires)
}

// Current returns a credentials file like the longest that Issue has given a cluster, without changing the ledger.
func (a *Authority) Current(cluster string) ([]byte, error) {
	entry := a.ledger.Clusters[cluster]
	if entry.Salt == "" {
		return nil, fmt.Errorf("%q has no credential", cluster)
	}
	return a.clusterCredential(cluster, entry.Salt, entry.Expires)
}

func (a *Authority) clusterCredential(cluster, salt string, expires time.Time) ([]byte, error) {
	return a.credential(a.keys.clusters, salt, func(claims *jwt.UserClaims) {
		claims.Name, claims.Permissions = cluster, stream.Rights(cluster)
		claims.Subs, claims.NatsLimits.Payload = clusterSubscriptions, clusterPayload
		if !expires.Equal(never) {
			claims.Expires = expires.Unix()
		}
	})
}

// Revoke ends every credential of a cluster, once the servers have been told.
func (a *Authority) Revoke(cluster string) error {
	entry, known := a.ledger.Clusters[cluster]
	switch {
	case !known:
		return fmt.Errorf("no credential was issued for %q, so nothing was revoked; `fleetline credential list` has the names", cluster)
	case entry.Salt == "":
		return nil
	case len(a.ledger.Revoked) >= MaxRevoked:
		return fmt.Errorf("%d credentials that have not expired are revoked already, which is the limit; replace the authority", MaxRevoked)
	}
	a.ledger.Revoked[entry.Salt] = entry.Expires
	a.ledger.Clusters[cluster] = Entry{RevokedAt: a.now, Enrolled: entry.Enrolled}
	return nil
}

// Enrol makes a cluster a registrar's, and notes whether its add-on is there.
func (a *Authority) Enrol(cluster string, present bool) {
	entry := a.ledger.Clusters[cluster]
	if entry.Enrolled = true; present {
		entry.LeftAt = time.Time{}
	} else if entry.LeftAt.IsZero() {
		entry.LeftAt = a.now
	}
	a.ledger.Clusters[cluster] = entry
}

// Retire revokes and forgets a cluster that has left. With the list of revocations nearly full, it waits for the credential to expire.
func (a *Authority) Retire(cluster string) (done bool) {
	if entry := a.ledger.Clusters[cluster]; entry.Expires.After(a.now) {
		if len(a.ledger.Revoked) >= maxRoutinelyRevoked {
			return false
		}
		a.ledger.Revoked[entry.Salt] = entry.Expires
	}
	delete(a.ledger.Clusters, cluster)
	return true
}

// ReplaceServiceCredential revokes the one that the sink and the query service use, and writes another in its place.
func (a *Authority) ReplaceServiceCredential() {
	a.ledger.Services = append(a.ledger.Services, newSalt())
}

func (a *Authority) writeServiceCredential() (err error) {
	salt := a.ledger.Services[len(a.ledger.Services)-1]
	seed, _ := a.keys.user(salt).Seed() // A derived key has one.
	if present := a.files[ServiceFile]; !bytes.Contains(present, seed) || !bytes.HasSuffix(present, a.files[CAFile]) {
		a.files[ServiceFile], err = a.credential(a.keys.services, salt, func(claims *jwt.UserClaims) { claims.Name = "services" })
	}
	return err
}

// credential ends in the authority's certificate, so that one file is all that a client needs.
func (a *Authority) credential(account key, salt string, describe func(*jwt.UserClaims)) ([]byte, error) {
	user := a.keys.user(salt)
	claims := jwt.NewUserClaims(user.public)
	describe(claims)
	token, err := claims.Encode(account)
	seed, seedErr := user.Seed()
	if err = errors.Join(err, seedErr); err != nil {
		return nil, err
	}
	file, err := jwt.FormatUserConfig(token, seed)
	return append(append(file, '\n'), a.files[CAFile]...), err
}
