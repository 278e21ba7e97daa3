package authority

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	caTerm = 20 * 365 * 24 * time.Hour
	// A server's certificate is renewed at half its term.
	serverTerm = 365 * 24 * time.Hour
	// An edge node's clock may be well behind.
	backdating = 24 * time.Hour
)

var loopback = []string{"localhost", "127.0.0.1", "::1"}

// CheckHosts refuses what a certificate cannot be for.
func CheckHosts(hosts []string) error {
	for _, host := range hosts {
		if name := strings.TrimPrefix(canonical(host), "*."); net.ParseIP(host) == nil && validation.IsDNS1123Subdomain(name) != nil {
			return fmt.Errorf("%q is not a host name or an IP address; leave out any scheme and port", host)
		}
	}
	return nil
}

func canonical(host string) string {
	if ip := net.ParseIP(host); ip != nil {
		return ip.String()
	}
	return strings.TrimSuffix(strings.ToLower(strings.TrimSpace(host)), ".")
}

// Server describes the NATS servers' certificate. It has no hosts if there is none.
func (a *Authority) Server() (hosts []string, expires time.Time) {
	certificates, err := cert.ParseCertsPEM(a.files[CertFile])
	if err != nil {
		return nil, expires
	}
	return hostsOf(certificates[0]), certificates[0].NotAfter
}

func hostsOf(certificate *x509.Certificate) []string {
	hosts := slices.Clone(certificate.DNSNames)
	for _, ip := range certificate.IPAddresses {
		hosts = append(hosts, ip.String())
	}
	slices.Sort(hosts)
	return hosts
}

// certify never drops a host, which a shipper somewhere may still use.
func (a *Authority) certify(more []string) error {
	if len(a.files[CAFile]) == 0 && len(a.files[TrustFile]) == 0 {
		root := &x509.Certificate{
			Subject: pkix.Name{CommonName: "Fleetline " + a.keys.operator.public[:12]}, NotAfter: a.now.Add(caTerm),
			IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
		}
		if err := a.sign(root, nil, CAFile, caKeyFile); err != nil {
			return err
		}
	}
	ca, err := tls.X509KeyPair(a.files[CAFile], a.files[caKeyFile])
	if err != nil {
		return fmt.Errorf("%s or %s is missing or damaged (%w); restore them from a backup", CAFile, caKeyFile, err)
	}
	hosts, _ := a.Server()
	for _, host := range slices.Concat(loopback, more) {
		hosts = append(hosts, canonical(host))
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)
	return errors.Join(
		// The servers of a NATS cluster show theirs to each other as clients too.
		a.renew(&ca, hosts, CertFile, CertKeyFile, x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth),
		a.renew(&ca, hosts, WebCertFile, WebCertKeyFile, x509.ExtKeyUsageServerAuth))
}

func (a *Authority) renew(ca *tls.Certificate, hosts []string, certName, keyName string, uses ...x509.ExtKeyUsage) error {
	present, err := tls.X509KeyPair(a.files[certName], a.files[keyName])
	if err == nil && slices.Equal(hostsOf(present.Leaf), hosts) && present.Leaf.NotAfter.Sub(a.now) > serverTerm/2 {
		return nil
	}
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: "fleetline"}, NotAfter: a.now.Add(serverTerm),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: uses,
	}
	if err == nil && !leaf.NotAfter.After(present.Leaf.NotAfter) {
		// A server's certificate is told from the one before by its end.
		leaf.NotAfter = present.Leaf.NotAfter.Add(time.Second)
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			leaf.IPAddresses = append(leaf.IPAddresses, ip)
		} else {
			leaf.DNSNames = append(leaf.DNSNames, host)
		}
	}
	return a.sign(leaf, ca, certName, keyName)
}

// sign gives a certificate a new key. Without an issuer it signs itself.
func (a *Authority) sign(certificate *x509.Certificate, issuer *tls.Certificate, certName, keyName string) error {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	parent, signer := certificate, crypto.PrivateKey(private)
	if issuer != nil {
		parent, signer = issuer.Leaf, issuer.PrivateKey
	}
	certificate.NotBefore = a.now.Add(-backdating)
	raw, err := x509.CreateCertificate(rand.Reader, certificate, parent, private.Public(), signer)
	if err != nil {
		return err
	}
	if a.files[certName], err = cert.EncodeCertificates(&x509.Certificate{Raw: raw}); err != nil {
		return err
	}
	a.files[keyName], err = keyutil.MarshalPrivateKeyToPEM(private)
	return err
}
