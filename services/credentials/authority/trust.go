package authority

import (
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/conf"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
)

// Trust is what a NATS server needs to check credentials. It holds nothing secret.
type Trust struct {
	Operator, SystemAccount string
	// Accounts maps each account's public key to its JWT.
	Accounts map[string]string
}

// ParseTrust reads a TrustFile.
func ParseTrust(file []byte) (Trust, error) {
	settings, _ := conf.Parse(string(file)) // A wrong file has none of the settings.
	t := Trust{Accounts: map[string]string{}}
	t.Operator, _ = settings["operator"].(string)
	t.SystemAccount, _ = settings["system_account"].(string)
	accounts, _ := settings["resolver_preload"].(map[string]any)
	for account, token := range accounts {
		t.Accounts[account], _ = token.(string)
	}
	if t.Operator == "" || t.Accounts[t.SystemAccount] == "" {
		return t, errors.New(TrustFile + " is damaged; `fleetline credential init` writes it again")
	}
	return t, nil
}

func (a *Authority) accounts() []*jwt.AccountClaims {
	system, services, clusters := jwt.NewAccountClaims(a.keys.system.public), jwt.NewAccountClaims(a.keys.services.public),
		jwt.NewAccountClaims(a.keys.clusters.public)
	system.Name, services.Name, clusters.Name = "system", "services", "clusters"
	services.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit}
	// NATS does not check reply subjects. Across accounts a reply goes back to the sender's, where it can reach neither
	// JetStream nor a sink.
	for _, subject := range stream.FleetSubjects() {
		services.Exports.Add(&jwt.Export{Subject: jwt.Subject(subject), Type: jwt.Service})
		clusters.Imports.Add(&jwt.Import{Subject: jwt.Subject(subject), Type: jwt.Service, Account: services.Subject})
	}
	for _, salt := range a.ledger.Services[:len(a.ledger.Services)-1] {
		services.RevokeAt(a.keys.user(salt).public, never)
	}
	for salt := range a.ledger.Revoked {
		clusters.RevokeAt(a.keys.user(salt).public, never)
	}
	return []*jwt.AccountClaims{system, services, clusters}
}

// writeTrust signs only what has changed, so that servers are disturbed only then.
func (a *Authority) writeTrust() (err error) {
	trust, _ := ParseTrust(a.files[TrustFile]) // What is missing is made.
	if operator, _ := jwt.DecodeOperatorClaims(trust.Operator); operator == nil {
		operator = jwt.NewOperatorClaims(a.keys.operator.public)
		operator.Name, operator.SystemAccount = "fleetline", a.keys.system.public
		if trust.Operator, err = operator.Encode(a.keys.operator); err != nil {
			return err
		}
	} else if operator.Subject != a.keys.operator.public {
		return fmt.Errorf("%s is not the key that signed %s; restore the two from the same backup", keyFile, TrustFile)
	}
	file := fmt.Appendf(nil, "# Fleetline writes this file. Include it in nats-server's configuration, beside a resolver of type full.\n"+
		"operator: %q\nsystem_account: %q\nresolver_preload: {\n", trust.Operator, a.keys.system.public)
	for _, account := range a.accounts() {
		token := trust.Accounts[account.Subject]
		if before, _ := jwt.DecodeAccountClaims(token); before == nil || !maps.Equal(before.Revocations, account.Revocations) {
			if before != nil {
				if err := outlast(time.Unix(before.IssuedAt, 0)); err != nil {
					return err
				}
			}
			if token, err = account.Encode(a.keys.operator); err != nil {
				return err
			}
		}
		file = fmt.Appendf(file, "  %s: %q\n", account.Subject, token)
	}
	a.files[TrustFile] = append(file, "}\n"...)
	return nil
}

// outlast waits for a later second, since servers keep the newer of two lists by its whole seconds.
func outlast(signed time.Time) error {
	const longestWait = 10 * time.Second
	wait := time.Until(signed.Add(time.Second))
	if wait > longestWait {
		return fmt.Errorf("the last revocation was signed at %s, which this machine's clock has not reached; "+
			"set the clock, since servers would ignore this one", signed.UTC().Format(time.RFC3339))
	}
	time.Sleep(wait)
	return nil
}

// TrustStamp changes whenever servers have something new to learn.
func (a *Authority) TrustStamp() string {
	return record.Digest(string(a.files[TrustFile]), string(a.files[CertFile]))
}
