package faults

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/tests/support/binary"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

func TestOneProcessRecoversFromAFullDiskByItself(t *testing.T) {
	plane := controlplane.Start(t, controlplane.Options{ModernEtcd: true})
	data := newDisk(t, "256m")
	if !data.mounted {
		t.Skip("this user may not mount a file system to fill")
	}
	up := &part{Process: binary.Start(t, "up", "--kubeconfig", plane.Kubeconfig, "--data", data.data(), "--include", "configmaps,leases")}
	up.AwaitReady()
	r := &rig{t: t, writer: startWriter(t, plane.Admin, 1)}

	free := data.fill()
	r.writeLargeUntil("NATS to fail", func() bool { return !up.ready() })
	up.AwaitLog("restarting the embedded NATS server")
	time.Sleep(2 * time.Second)
	free()
	r.writer.stop()
	up.AwaitReady()

	count := func(sql string) float64 {
		return binary.JSON[[]map[string]float64](t, "sql", "--server", up.URL, sql)[0]["n"]
	}
	r.await("every write", func() bool {
		return int(count("SELECT toUInt32(count()) AS n FROM changes WHERE namespace = 'default'")) == len(r.writer.ledger)
	})
	require.Zero(t, count("SELECT toUInt32(count()) AS n FROM quarantine"))
}
