// Package keypair serves a TLS certificate that is renewed on disk.
package keypair

import (
	"crypto/tls"
	"fmt"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

// Config reads the files now, and again at a handshake if a second has passed.
func Config(certFile, keyFile string, log zerolog.Logger) (*tls.Config, error) {
	current, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificate %s with its key: %w", certFile, err)
	}
	var mu sync.Mutex
	read := time.Now()
	log = log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Minute})
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(read) > time.Second {
			read = time.Now()
			// The two files are not replaced at the same instant.
			if renewed, err := tls.LoadX509KeyPair(certFile, keyFile); err == nil {
				current = renewed
			} else {
				log.Warn().Err(err).Str("file", certFile).Msg("cannot read the certificate again; serving the last good one")
			}
		}
		return new(current), nil
	}}, nil
}
