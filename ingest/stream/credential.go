package stream

import (
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
	"k8s.io/client-go/util/cert"
)

const inboxPrefix = "_INBOX.cluster."

// CredentialKey names a credential within a Kubernetes Secret.
const CredentialKey = "nats.creds"

// Rights are all that a cluster's shipper needs: to publish as that cluster, and to hear the replies.
func Rights(cluster string) jwt.Permissions {
	return jwt.Permissions{
		Pub: jwt.Permission{Allow: jwt.StringList{Subject(cluster), ReceiptSubject(cluster)}},
		Sub: jwt.Permission{Allow: jwt.StringList{inboxPrefix + token(cluster) + ".>"}},
	}
}

// FleetSubjects are those that shippers send to.
func FleetSubjects() []string { return []string{subjectPrefix + "*", receiptPrefix + "*"} }

// Inbox has replies come where a cluster's Rights let it hear them.
func Inbox(cluster string) nats.Option { return nats.CustomInboxPrefix(inboxPrefix + token(cluster)) }

// Credential is what a NATS credentials file holds.
type Credential struct {
	// Cluster is set if the credential has one cluster's Rights.
	Cluster string
	// Expires is zero if it never does.
	Issued, Expires time.Time
	Roots           []*x509.Certificate

	jwt string
	key nkeys.KeyPair
}

// ReadCredential never quotes the file in an error.
func ReadCredential(path string) (Credential, error) {
	if strings.ContainsAny(path, "\r\n") {
		return Credential{}, errors.New("--nats-creds takes a file's name, not its content")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return Credential{}, fmt.Errorf("cannot read the NATS credential: %w", err)
	}
	credential, err := ParseCredential(text)
	if err != nil {
		return credential, fmt.Errorf("%s: %w", path, err)
	}
	return credential, nil
}

// ParseCredential reads a credentials file's text, however it was indented or its lines end.
func ParseCredential(text []byte) (c Credential, err error) {
	var plain []byte
	for line := range strings.Lines(string(text)) {
		plain = append(plain, strings.TrimSpace(line)+"\n"...)
	}
	c.jwt, _ = jwt.ParseDecoratedJWT(plain) // What is no JWT fails to decode.
	claims, err := jwt.DecodeUserClaims(c.jwt)
	if err == nil {
		c.key, err = jwt.ParseDecoratedUserNKey(plain)
	}
	if err != nil {
		return Credential{}, errors.New("it is not a whole NATS credentials file in UTF-8; `fleetline credential issue` writes one")
	}
	c.Issued = time.Unix(claims.IssuedAt, 0).UTC()
	if claims.Expires > 0 {
		c.Expires = time.Unix(claims.Expires, 0).UTC()
	}
	if claims.Pub.Allow.Contains(Subject(claims.Name)) && claims.Sub.Allow.Contains(Rights(claims.Name).Sub.Allow[0]) {
		c.Cluster = claims.Name
	}
	c.Roots, _ = cert.ParseCertsPEM(plain) // It need not have any.
	return c, nil
}
