package authority

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"

	"github.com/nats-io/nkeys"
)

// keys all follow from one secret, so that the ledger holds none.
type keys struct {
	secret []byte
	// system, services and clusters are NATS accounts.
	operator, system, services, clusters key
}

type key struct {
	nkeys.KeyPair
	public string
}

func deriveKeys(secret []byte) keys {
	k := keys{secret: bytes.TrimSpace(secret)}
	k.operator = k.derive(nkeys.PrefixByteOperator, "operator")
	k.system = k.derive(nkeys.PrefixByteAccount, "system")
	k.services = k.derive(nkeys.PrefixByteAccount, "services")
	k.clusters = k.derive(nkeys.PrefixByteAccount, "clusters")
	return k
}

func (k keys) user(salt string) key { return k.derive(nkeys.PrefixByteUser, "user/"+salt) }

func (k keys) derive(kind nkeys.PrefixByte, purpose string) key {
	mac := hmac.New(sha256.New, k.secret)
	mac.Write([]byte(purpose))
	// Neither fails on a seed of 32 bytes.
	pair, _ := nkeys.FromRawSeed(kind, mac.Sum(nil))
	public, _ := pair.PublicKey()
	return key{pair, public}
}
