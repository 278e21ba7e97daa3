package authority

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/stream"
)

const year = 365 * 24 * time.Hour

func fresh(t *testing.T, hosts ...string) (Folder, *Authority) {
	folder := Folder(filepath.Join(t.TempDir(), "authority"))
	a, err := Init(t.Context(), folder, hosts)
	require.NoError(t, err)
	return folder, a
}

func issue(cluster string) func(*Authority) error {
	return func(a *Authority) error {
		_, err := a.Issue(cluster, year)
		return err
	}
}

func TestInitAgainChangesNothingAndOnlyItsOwnerCanRead(t *testing.T) {
	folder, first := fresh(t, "Fleet.example.com.", "10.0.0.1")
	second, err := Init(t.Context(), folder, nil)
	require.NoError(t, err)
	assert.Equal(t, first.files, second.files)
	hosts, _ := second.Server()
	assert.Equal(t, []string{"10.0.0.1", "127.0.0.1", "::1", "fleet.example.com", "localhost"}, hosts)
	require.NoError(t, filepath.Walk(string(folder), func(path string, info fs.FileInfo, err error) error {
		assert.Zero(t, info.Mode().Perm()&0o077, path)
		return err
	}))
	_, err = Init(t.Context(), folder, []string{"wss://fleet.example.com:443"})
	assert.ErrorContains(t, err, "leave out any scheme and port")
}

func TestACertificateIsRenewedAtHalfItsTerm(t *testing.T) {
	_, a := fresh(t)
	ca, before := a.files[CAFile], a.files[CertFile]
	a.now = a.now.Add(serverTerm/2 - time.Hour)
	require.NoError(t, a.certify(nil))
	assert.Equal(t, before, a.files[CertFile])
	a.now = a.now.Add(2 * time.Hour)
	require.NoError(t, a.certify(nil))
	_, expires := a.Server()
	assert.Equal(t, a.now.Add(serverTerm), expires)
	assert.Equal(t, ca, a.files[CAFile])
}

func TestWritersAtOnceLoseNoCluster(t *testing.T) {
	folder, _ := fresh(t)
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			_, err := Edit(t.Context(), folder, issue(fmt.Sprint("edge-", i)))
			assert.NoError(t, err)
		})
	}
	writers.Wait()
	a, err := Load(t.Context(), folder)
	require.NoError(t, err)
	assert.Len(t, a.Clusters(), 8)
}

func TestDamageIsNamedAndNotWrittenOver(t *testing.T) {
	var newer bytes.Buffer
	zipped := gzip.NewWriter(&newer)
	_, _ = zipped.Write([]byte(`{"version": 2}`))
	require.NoError(t, zipped.Close())
	for _, damage := range []struct{ file, content, want string }{
		{ledgerFile, "", "ledger.json.gz is missing or damaged"},
		{ledgerFile, newer.String(), "upgrade Fleetline"},
		{keyFile, "", "has a server's files but no authority.key"},
		{keyFile, "another", "is not the key that signed"},
		{caKeyFile, "", "ca.key is missing or damaged"},
	} {
		folder, _ := fresh(t)
		require.NoError(t, os.WriteFile(folder.Path(damage.file), []byte(damage.content), 0o600))
		before, _ := folder.Read(t.Context())
		_, err := Init(t.Context(), folder, nil)
		require.ErrorContains(t, err, damage.want)
		after, _ := folder.Read(t.Context())
		assert.Equal(t, before, after)
	}
	mistyped := Folder(filepath.Join(t.TempDir(), "elsewhere"))
	_, err := Edit(t.Context(), mistyped, issue("edge-1"))
	require.ErrorIs(t, err, ErrMissing)
	assert.NoDirExists(t, string(mistyped))
}

func TestACredentialSurvivesPastingAndIsNeverQuoted(t *testing.T) {
	_, a := fresh(t)
	const cluster = "admin@site 1.*>"
	file, err := a.Issue(cluster, year)
	require.NoError(t, err)
	text := string(file)
	for _, saved := range []string{
		text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", " \n    "), strings.TrimSpace(text),
	} {
		credential, err := stream.ParseCredential([]byte(saved))
		require.NoError(t, err)
		assert.Equal(t, cluster, credential.Cluster)
		assert.Equal(t, a.now.Add(year), credential.Expires)
		assert.Len(t, credential.Roots, 1)
	}
	for _, wrong := range []string{"", text[:200], text[:strings.Index(text, "\nSU")+20], strings.Join(strings.Split(text, ""), "\x00")} {
		_, err := stream.ParseCredential([]byte(wrong))
		require.EqualError(t, err, "it is not a whole NATS credentials file in UTF-8; `fleetline credential issue` writes one")
	}
	_, err = stream.ReadCredential(text)
	assert.EqualError(t, err, "--nats-creds takes a file's name, not its content")
}

func TestAFullFleetAndAFullListOfRevocationsFitInASecret(t *testing.T) {
	_, a := fresh(t)
	enter := func(cluster string) {
		a.ledger.Clusters[cluster] = Entry{Salt: newSalt(), Expires: a.now.Add(year), Enrolled: true}
	}
	for i := range 3500 {
		enter(fmt.Sprintf("single-node-site-%05d", i))
	}
	for range MaxRevoked {
		enter("churning")
		assert.Equal(t, len(a.ledger.Revoked) < maxRoutinelyRevoked, a.Retire("churning"))
		if _, stays := a.ledger.Clusters["churning"]; stays {
			require.NoError(t, a.Revoke("churning"))
		}
	}
	require.ErrorContains(t, a.Revoke("single-node-site-00001"), "the limit")
	require.NoError(t, a.settle())
	size := 0
	for _, content := range a.files {
		size += len(content)
	}
	assert.Less(t, size, 1<<20)

	a.now = a.now.Add(year + 48*time.Hour)
	a.ledger.forgetExpired(a.now)
	assert.NoError(t, a.Revoke("single-node-site-00001"))
}
