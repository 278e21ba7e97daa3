package live

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// cause is why a request fails, in words that may leave the cluster. An error's own text may not, since it can quote an object.
type cause struct{ what, advice string }

var (
	errNoAnswer  = errors.New("a request has had no answer")
	errSilentAPI = errors.New("an API group does not answer discovery")
)

func causeOf(err error) cause {
	const (
		renew = "Renew them, and restart the shipper if they are written in the kubeconfig itself."
		reach = "Check that it runs, and that the shipper can reach it."
	)
	var status apierrors.APIStatus
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, noName := errors.AsType[*net.DNSError](err)
	network, onTheWay := errors.AsType[*net.OpError](err)
	switch {
	case apierrors.IsUnauthorized(err):
		return cause{"the API server refuses the shipper's credentials (401)", renew}
	case apierrors.IsForbidden(err):
		return cause{
			"the API server forbids it (403)", "Give the shipper the rights to list and watch, or leave the kinds out with --exclude.",
		}
	case errors.Is(err, errSilentAPI):
		return cause{"the API does not answer", "Mend or delete its APIService, or leave the group out with --exclude."}
	case errors.As(err, &status):
		code := int(status.Status().Code)
		return cause{
			fmt.Sprintf("the API server answers with an error (%d %s)", code, http.StatusText(code)),
			"The shipper's log quotes it. Check the API server, and any conversion webhook or APIService behind the kinds.",
		}
	// client-go keeps nothing of a plugin's failure but the text.
	case strings.Contains(err.Error(), "getting credentials: "):
		return cause{"the kubeconfig's exec plugin fails", "The shipper's log quotes it. Sign in again, or mend the plugin."}
	case isInvalid && invalid.Reason == x509.Expired:
		return cause{"the API server's certificate has expired or is not valid yet", "Renew it, or set the shipper's clock."}
	case untrusted:
		return cause{"the API server's certificate is not trusted", "If it has changed, give the shipper the new authority and restart it."}
	case onTheWay && network.Op == "remote error":
		return cause{"the API server refuses the shipper's TLS handshake or client certificate", renew}
	case noName:
		return cause{"the API server's name cannot be resolved", "Check the kubeconfig's server, and DNS."}
	case errors.Is(err, errNoAnswer), errors.Is(err, context.DeadlineExceeded):
		return cause{"requests get no answer", "Check the API server, the way to it, and any exec plugin in the kubeconfig."}
	case onTheWay, errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET):
		return cause{"the API server cannot be reached", reach}
	}
	return cause{
		"the watch keeps breaking", "The shipper's log says how. Check for a proxy that cuts long requests, and the shipper's CPU.",
	}
}
