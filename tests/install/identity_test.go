package install

import (
	"context"
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/services/credentials/authority"
	"github.com/fleetline/fleetline/tests/support/binary"
)

func connect(t *testing.T, url, credential string, options ...nats.Option) (*nats.Conn, error) {
	conn, err := stream.Access{Credential: credential}.Connect(url, zerolog.Nop(), append(options, nats.NoReconnect())...)
	if err == nil {
		t.Cleanup(conn.Close)
	}
	return conn, err
}

func publish(t *testing.T, conn *nats.Conn, cluster string) {
	t.Helper()
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), binary.Patience)
	defer cancel()
	now := time.Now().UTC().Truncate(time.Second)
	span := record.Coverage{
		Source: record.WatchSource + "test", Span: "1", Since: now.Add(-time.Second), Until: now, Watched: []string{"Pod"},
	}
	require.NoError(t, stream.NewPublisher(js, zerolog.Nop()).Publish(ctx, cluster, record.Batch{Coverage: []record.Coverage{span}}))
}

// assertConfined checks on a running server that edge-1's credential can publish as edge-1, and do nothing else.
func assertConfined(t *testing.T, url, edge, services string) {
	refusals := make(chan error, 100)
	conn, err := connect(t, url, edge, nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err }))
	require.NoError(t, err)
	owner, err := connect(t, url, services)
	require.NoError(t, err)
	seen, err := owner.SubscribeSync("fleetline.records.*")
	require.NoError(t, err)
	require.NoError(t, owner.Flush())
	refused := func(subject string, err error) {
		t.Helper()
		require.NoError(t, err)
		select {
		case err := <-refusals:
			assert.ErrorIs(t, err, nats.ErrPermissionViolation)
			assert.ErrorContains(t, err, subject)
		case <-time.After(binary.Patience):
			t.Fatal("NATS allowed " + subject)
		}
	}

	const other = "edge-2"
	purge, remove := "$JS.API.STREAM.PURGE."+stream.Name, "$JS.API.STREAM.DELETE."+stream.Name
	for _, subject := range []string{
		stream.Subject(other), stream.ReceiptSubject(other), stream.Subject("edge-1") + ".more", "_INBOX.cluster.edge-2.x", purge, remove,
		"$JS.API.STREAM.MSG.GET." + stream.Name, "$JS.API.CONSUMER.MSG.NEXT." + stream.Name + "." + stream.ConsumerName,
		"$SYS.REQ.CLAIMS.UPDATE",
	} {
		refused(subject, conn.Publish(subject, nil))
	}
	for _, subject := range []string{
		">", "fleetline.records.*", stream.Subject("edge-1"), stream.Subject(other), "_INBOX.>", "_INBOX.cluster.edge-2.>", "_R_.>",
	} {
		_, err := conn.SubscribeSync(subject)
		refused(subject, err)
	}
	// The server and the sink write to whatever a message names for its reply or its trace.
	for _, target := range []string{stream.Subject(other), purge, remove} {
		require.NoError(t, conn.PublishRequest(stream.ReceiptSubject("edge-1"), target, nil))
		require.NoError(t, conn.PublishRequest(stream.Subject("edge-1"), target, nil))
		require.NoError(t, conn.PublishMsg(&nats.Msg{Subject: stream.Subject("edge-1"), Header: nats.Header{"Nats-Trace-Dest": {target}}}))
	}
	_, err = stream.AskReceipt(t.Context(), conn, "edge-1", "epoch")
	require.NoError(t, err)
	publish(t, conn, "edge-1")

	require.NoError(t, owner.Flush())
	subjects := map[string]bool{}
	for message, err := seen.NextMsg(time.Second); err == nil; message, err = seen.NextMsg(10 * time.Millisecond) {
		subjects[message.Subject] = true
	}
	assert.True(t, subjects[stream.Subject("edge-1")])
	assert.False(t, subjects[stream.Subject(other)])
	js, err := jetstream.New(owner)
	require.NoError(t, err)
	_, err = js.Stream(t.Context(), stream.Name)
	assert.NoError(t, err)
}

// served is `fleetline serve` with an authority in a folder.
type served struct {
	*binary.Process
	t               *testing.T
	folder          authority.Folder
	nats, webSocket string
}

func serveWithAuthority(t *testing.T) served {
	t.Parallel()
	s := served{t: t, folder: authority.Folder(filepath.Join(t.TempDir(), "authority"))}
	s.credential("init")
	s.Process = binary.Start(t, "serve", "--authority", string(s.folder), "--nats-listen", "127.0.0.1:0", "--nats-websocket", "127.0.0.1:0")
	s.nats, s.webSocket = s.AwaitLog(`nats=(\S+)`)[1], s.AwaitLog(`websocket=(\S+)`)[1]
	return s
}

func (s served) credential(args ...string) binary.Result {
	s.t.Helper()
	result := binary.Run(s.t, append(append([]string{"credential"}, args...), "--authority", string(s.folder))...)
	require.Zero(s.t, result.Status, result.Stderr)
	return result
}

func (s served) issue(cluster string) string {
	path := filepath.Join(s.t.TempDir(), "nats.creds")
	s.credential("issue", cluster, "--out", path)
	return path
}

func TestACredentialWritesOnlyAsItsClusterAndReadsNothing(t *testing.T) {
	s := serveWithAuthority(t)
	for _, url := range []string{s.nats, s.webSocket} {
		assertConfined(t, url, s.issue("edge-1"), s.folder.Path(authority.ServiceFile))
	}
	newStage(t).shows("cluster\nedge-1\n", "sql", "-o", "csv", "SELECT cluster FROM clusters")
	assert.NotContains(t, binary.Output(t, "sql", "SELECT * FROM quarantine"), "edge-2")
}

func TestNobodyElseGetsIn(t *testing.T) {
	s := serveWithAuthority(t)
	ca := s.folder.Path(authority.CAFile)
	_, err := stream.Access{CA: ca}.Connect(s.nats, zerolog.Nop())
	require.ErrorContains(t, err, "the credential is missing, expired, revoked or another authority's")

	stranger := served{t: t, folder: authority.Folder(t.TempDir())}
	stranger.credential("init")
	_, err = stream.Access{Credential: stranger.issue("edge-1"), CA: ca}.Connect(s.nats, zerolog.Nop())
	require.ErrorContains(t, err, "another authority's")
	_, err = connect(t, s.nats, stranger.issue("edge-1"))
	require.ErrorContains(t, err, "--nats-ca", "a shipper must not trust another authority's server either")
}

func TestARevokedCredentialIsCutOffAndCannotReturn(t *testing.T) {
	s := serveWithAuthority(t)
	older, newer, bystander := s.issue("edge-1"), s.issue("edge-1"), s.issue("edge-2")
	conn, err := connect(t, s.nats, newer)
	require.NoError(t, err)
	other, err := connect(t, s.nats, bystander)
	require.NoError(t, err)

	s.credential("revoke", "edge-1")
	require.Eventually(t, conn.IsClosed, binary.Patience, 20*time.Millisecond)
	for _, path := range []string{older, newer} {
		_, err = connect(t, s.webSocket, path)
		require.ErrorContains(t, err, "revoked")
	}
	publish(t, other, "edge-2")
	assert.Regexp(t, `edge-1 +revoked +- +-\nedge-2 +valid +20`, s.credential("list").Stdout)

	// A new credential does not bring the old ones back, and nor does a restart.
	again := s.issue("edge-1")
	assert.Contains(t, s.credential("revoke", "edge-2", "--nats", s.nats).Stderr, "NATS servers that have it: 1")
	_, err = connect(t, s.nats, bystander)
	require.ErrorContains(t, err, "revoked")
	s.Stop()
	s.nats = binary.Start(t, "serve", "--authority", string(s.folder), "--nats-listen", "127.0.0.1:0").AwaitLog(`nats=(\S+)`)[1]
	_, err = connect(t, s.nats, newer)
	require.ErrorContains(t, err, "revoked")
	conn, err = connect(t, s.nats, again)
	require.NoError(t, err)
	publish(t, conn, "edge-1")
}

func TestAnExpiredCredentialIsRenewedInPlace(t *testing.T) {
	s := serveWithAuthority(t)
	a, err := authority.Load(t.Context(), s.folder)
	require.NoError(t, err)
	brief, err := a.Issue("edge-1", 5*time.Second)
	require.NoError(t, err)
	path := write(t, filepath.Join(t.TempDir(), "nats.creds"), string(brief))
	conn, err := stream.Access{Credential: path}.Connect(s.nats, zerolog.Nop(), nats.RetryOnFailedConnect(true))
	require.NoError(t, err)
	defer conn.Close()
	require.Eventually(t, conn.IsReconnecting, binary.Patience, 20*time.Millisecond)
	result := binary.Run(t, "doctor", "--nats", s.nats, "--nats-creds", path)
	assert.Equal(t, 1, result.Status)
	assert.Regexp(t, `fail +credential +for the cluster edge-1, and ended on`, result.Stdout)

	s.credential("issue", "edge-1", "--out", path)
	publish(t, conn, "edge-1")
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode())
}

func TestTheServicesCredentialAndCertificateAreReplacedWhileTheyRun(t *testing.T) {
	s := serveWithAuthority(t)
	old := write(t, filepath.Join(t.TempDir(), "old.creds"), read(t, s.folder.Path(authority.ServiceFile)))
	s.credential("revoke", "--services", "--nats", s.nats)
	_, err := connect(t, s.nats, old)
	require.ErrorContains(t, err, "revoked")

	s.credential("init", "--host", "Fleet.Example.com")
	edge := s.issue("edge-1")
	var conn *nats.Conn
	require.Eventually(t, func() bool {
		conn, err = connect(t, s.nats, edge, nats.Secure(&tls.Config{ServerName: "fleet.example.com"}))
		return err == nil
	}, binary.Patience, 100*time.Millisecond)
	publish(t, conn, "edge-1")
	newStage(t).shows("edge-1", "sql", "SELECT cluster FROM clusters")

	for line := range strings.Lines(read(t, old) + read(t, edge) + read(t, s.folder.Path(authority.ServiceFile))) {
		if strings.HasPrefix(line, "SU") || strings.HasPrefix(line, "eyJ") {
			assert.NotContains(t, s.Stderr(), strings.TrimSpace(line))
		}
	}
}
