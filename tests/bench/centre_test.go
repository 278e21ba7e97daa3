package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/services/credentials/authority"
	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

// centre is `fleetline serve` with an authority.
type centre struct {
	*binary.Process
	folder          authority.Folder
	nats, webSocket string
}

func startCentre(b *testing.B) centre {
	c := centre{folder: authority.Folder(b.TempDir())}
	binary.Output(b, "credential", "init", "--authority", string(c.folder))
	c.Process = binary.Start(b, "serve", "--data", b.TempDir(), "--authority", string(c.folder), "--nats-listen",
		"127.0.0.1:0", "--nats-websocket", "127.0.0.1:0")
	c.nats, c.webSocket = c.AwaitLog(`nats=(\S+)`)[1], c.AwaitLog(`websocket=(\S+)`)[1]
	return c
}

// ship returns once a new shipper has listed everything.
func (c centre) ship(b *testing.B, plane *controlplane.Plane, cluster, url string) *binary.Process {
	data := b.TempDir()
	binary.Output(b, "credential", "issue", cluster, "--authority", string(c.folder), "--out", data+"/nats.creds")
	shipper := binary.Command{Program: binary.ShipperPath(b)}.Start(b, "--kubeconfig", plane.Kubeconfig,
		"--cluster", cluster, "--nats", url, "--nats-creds", data+"/nats.creds", "--data", data)
	shipper.AwaitReady()
	return shipper
}

func (c centre) awaitCount(b *testing.B, want int, condition string) {
	require.Eventually(b, func() bool {
		return binary.Output(b, "sql", "--server", c.URL, "-o", "csv",
			"SELECT count() AS n FROM changes WHERE "+condition) == fmt.Sprint("n\n", want, "\n")
	}, binary.Patience, 500*time.Millisecond)
}
