package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/client-go/util/cert"
)

// The parameters that Fleetline adds to the driver's. Both name files, which are read for each new connection.
const passwordFile, caFile = "password_file", "ca_file"

func parseDSN(dsn string) (*clickhouse.Options, error) {
	const example = "write it as clickhouse://user:password@host:9000/fleetline or http://host:8123/fleetline"
	address, err := url.Parse(dsn)
	if err != nil || address.Host == "" {
		// A parser's error would quote the password.
		return nil, errors.New("the ClickHouse DSN is not a URL; " + example)
	}
	// The driver would send them to the server as settings.
	query := address.Query()
	password, ca := query.Get(passwordFile), query.Get(caFile)
	query.Del(passwordFile)
	query.Del(caFile)
	address.RawQuery = query.Encode()
	options, err := clickhouse.ParseDSN(address.String())
	switch {
	case err != nil:
		return nil, fmt.Errorf("the ClickHouse DSN is wrong (%w); %s", err, example)
	case password != "" && options.Auth.Password != "":
		return nil, errors.New("the ClickHouse DSN has both a password and a " + passwordFile + "; give only one")
	case ca != "" && options.TLS == nil:
		return nil, errors.New("the ClickHouse DSN has a " + caFile + " but does not ask for TLS; add secure=true")
	}
	options.Auth.Database, options.DialTimeout = cmp.Or(options.Auth.Database, DefaultDatabase), cmp.Or(options.DialTimeout, 10*time.Second)
	options.DialStrategy = func(ctx context.Context, id int, options *clickhouse.Options, dial clickhouse.Dial,
	) (clickhouse.DialResult, error) {
		current, err := withFiles(*options, password, ca)
		if err != nil {
			return clickhouse.DialResult{}, err
		}
		return clickhouse.DefaultDialStrategy(ctx, id, &current, dial)
	}
	_, err = withFiles(*options, password, ca)
	return options, err
}

func withFiles(options clickhouse.Options, password, ca string) (clickhouse.Options, error) {
	if password != "" {
		text, err := os.ReadFile(password)
		if err == nil {
			text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
		}
		if err != nil {
			return options, fmt.Errorf("cannot read ClickHouse's password (%w); check %s in the DSN", err, passwordFile)
		}
		options.Auth.Password = strings.TrimRight(string(text), "\r\n")
	}
	if ca != "" {
		roots, err := cert.NewPool(ca)
		if err != nil {
			return options, fmt.Errorf("cannot use ClickHouse's authority (%w); check that %s in the DSN names a PEM certificate",
				err, caFile)
		}
		options.TLS = options.TLS.Clone()
		options.TLS.RootCAs = roots
	}
	return options, nil
}
