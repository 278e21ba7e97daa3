package authority

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"

	"github.com/fleetline/fleetline/ingest/stream"
)

// Nothing says how many servers will answer, so the answers end when none has come for a while.
const firstAnswer, nextAnswer = 10 * time.Second, 500 * time.Millisecond

// Servers is a connection to NATS servers as their administrator.
type Servers struct{ conn *nats.Conn }

// Connect signs in with a credential that exists only in memory, and ends within the hour.
func (a *Authority) Connect(url string, access stream.Access, log zerolog.Logger) (Servers, error) {
	user := a.keys.user(newSalt())
	options := []nats.Option{nats.NoReconnect(), nats.UserJWT(func() (string, error) {
		claims := jwt.NewUserClaims(user.public)
		claims.Name, claims.Expires = "authority", time.Now().Add(time.Hour).Unix()
		return claims.Encode(a.keys.system)
	}, user.Sign)}
	if access.CA == "" {
		options = append(options, nats.ClientTLSConfig(nil, func() (*x509.CertPool, error) {
			pool, err := x509.SystemCertPool()
			if err == nil {
				pool.AppendCertsFromPEM(a.files[CAFile])
			}
			return pool, err
		}))
	}
	access.Credential = ""
	conn, err := access.Connect(url, log, options...)
	return Servers{conn}, err
}

// Close ends the connection.
func (s Servers) Close() { s.conn.Close() }

// Tell gives the servers the storage's revocations, and returns how many took them.
func (s Servers) Tell(ctx context.Context, storage Storage) (servers int, err error) {
	// A server keeps what it was told last, so this goes on until no other writer has come between.
	for told := map[string]string{}; ; {
		files, err := storage.Read(ctx)
		if err != nil {
			return 0, err
		}
		trust, err := ParseTrust(files[TrustFile])
		if err != nil || maps.Equal(told, trust.Accounts) {
			return servers, err
		}
		for account, token := range trust.Accounts {
			if account == trust.SystemAccount || told[account] == token {
				continue
			}
			answers, err := s.askAll(ctx, "$SYS.REQ.CLAIMS.UPDATE", token)
			if err != nil {
				return 0, fmt.Errorf("NATS did not take the revocations (%w); check that its configuration has a resolver of type full",
					err)
			}
			servers = len(answers)
		}
		told = trust.Accounts
	}
}

// Reload has each server whose certificate is older than the authority's read its files again. It returns their names.
func (s Servers) Reload(ctx context.Context, a *Authority) (stale []string, err error) {
	answers, err := s.askAll(ctx, "$SYS.REQ.SERVER.PING.VARZ", "")
	if err != nil {
		return nil, fmt.Errorf("NATS does not say which certificate it has: %w", err)
	}
	_, expires := a.Server()
	for _, server := range answers {
		// The embedded server has no configuration file, and finds a new certificate by itself.
		if ends := server.Data.CertificateEnds; !ends.IsZero() && ends.Before(expires) && server.Data.ConfigDigest != "" {
			if _, err := s.askAll(ctx, "$SYS.REQ.SERVER."+server.Server.ID+".RELOAD", ""); err != nil {
				return stale, fmt.Errorf("the NATS server %s does not reload: %w", server.Server.Name, err)
			}
			stale = append(stale, server.Server.Name)
		}
	}
	return stale, nil
}

type answer struct {
	Server struct{ ID, Name string }
	Error  *struct{ Description string }
	Data   struct {
		CertificateEnds time.Time `json:"tls_cert_not_after"`
		ConfigDigest    string    `json:"config_digest"`
	}
}

func (s Servers) askAll(ctx context.Context, subject, question string) (answers []answer, err error) {
	inbox, err := s.conn.SubscribeSync(s.conn.NewInbox())
	if err != nil {
		return nil, err
	}
	defer func() { _ = inbox.Unsubscribe() }()
	if err := s.conn.PublishRequest(subject, inbox.Subject, []byte(question)); err != nil {
		return nil, err
	}
	for wait := firstAnswer; ; wait = nextAnswer {
		waiting, cancel := context.WithTimeout(ctx, wait)
		message, err := inbox.NextMsgWithContext(waiting)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) && len(answers) > 0 {
			return answers, nil
		} else if err != nil {
			return nil, err
		}
		var a answer
		if err := json.Unmarshal(message.Data, &a); err != nil {
			return nil, err
		} else if a.Error != nil {
			return nil, fmt.Errorf("%s: %s", a.Server.Name, a.Error.Description)
		}
		answers = append(answers, a)
	}
}
