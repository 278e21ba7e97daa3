package broker

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/rs/zerolog"

	"github.com/fleetline/fleetline/services/credentials/authority"
	"github.com/fleetline/fleetline/services/internal/pause"
)

const trustInterval = time.Second

func readTrust(folder authority.Folder) (authority.Trust, error) {
	file, err := os.ReadFile(folder.Path(authority.TrustFile))
	if err != nil {
		return authority.Trust{}, fmt.Errorf(
			"there is no authority to use (%w); check --authority, or make one with `fleetline credential init`", err)
	}
	return authority.ParseTrust(file)
}

// trust sets a server up to check the authority's credentials. A server closes its resolver, so each start needs another.
func (c Config) trust(options *server.Options) error {
	if c.Authority == "" {
		return nil
	}
	trust, err := readTrust(c.Authority)
	if err != nil {
		return err
	}
	operator, err := jwt.DecodeOperatorClaims(trust.Operator)
	if err != nil {
		return err
	}
	resolver, err := server.NewDirAccResolver(filepath.Join(c.Dir, "accounts"), 0, time.Minute, server.NoDelete)
	if err != nil {
		return err
	}
	options.TrustedOperators, options.SystemAccount, options.AccountResolver =
		[]*jwt.OperatorClaims{operator}, trust.SystemAccount, resolver
	return storeAccounts(resolver, trust)
}

// storeAccounts leaves alone what is newer, since a registrar can tell the server before the file changes.
func storeAccounts(resolver server.AccountResolver, trust authority.Trust) error {
	for account, token := range trust.Accounts {
		if err := resolver.Store(account, token); err != nil {
			return err
		}
	}
	return nil
}

// followTrust applies revocations as they are written.
func (b *Broker) followTrust(ctx context.Context) {
	log := b.config.Log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Minute})
	for applied := (authority.Trust{}); pause.For(ctx, trustInterval); {
		trust, err := readTrust(b.config.Authority)
		if err == nil && !maps.Equal(trust.Accounts, applied.Accounts) {
			err = storeAccounts(b.server.Load().AccountResolver(), trust)
		}
		if err != nil {
			log.Warn().Err(err).Msg("cannot read the authority's revocations; the last ones stay in force")
			continue
		}
		applied = trust
	}
}
