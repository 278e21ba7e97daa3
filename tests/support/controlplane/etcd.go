package controlplane

import (
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.etcd.io/etcd/server/v3/embed"
)

func (p *Plane) startEtcd() (err error) {
	if p.options.ModernEtcd {
		p.stopEtcd, err = embedEtcd(p.dir, p.etcdAddress, p.etcdPeer)
	} else {
		p.stopEtcd, err = runEtcd(p.binaries["etcd"], p.dir, p.etcdAddress, p.etcdPeer)
	}
	return err
}

// Snapshot copies etcd's data, and returns the way to put it back. Both restart etcd and the API server.
func (p *Plane) Snapshot(t testing.TB) (restore func()) {
	t.Helper()
	whileStopped := func(from, to string) {
		p.StopAPIServer()
		p.stopEtcd()
		require.NoError(t, errors.Join(os.RemoveAll(to), os.CopyFS(to, os.DirFS(from))))
		require.NoError(t, p.startEtcd())
		require.NoError(t, p.startAPIServer())
	}
	whileStopped(p.path("etcd"), p.path("snapshot"))
	return func() { whileStopped(p.path("snapshot"), p.path("etcd")) }
}

// runEtcd runs the etcd binary, which in conda-forge's build is too old for streaming lists.
func runEtcd(binary, dir, client, peer string) (stop func(), err error) {
	etcd, err := startProcess(dir, binary,
		"--data-dir="+filepath.Join(dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls=http://"+client, "--advertise-client-urls=http://"+client,
		"--listen-peer-urls=http://"+peer, "--initial-advertise-peer-urls=http://"+peer, "--initial-cluster=default=http://"+peer)
	if err != nil {
		return nil, err
	}
	return etcd.kill, etcd.await(func() error {
		connection, err := net.Dial("tcp", client)
		if err != nil {
			return err
		}
		return connection.Close()
	})
}

func embedEtcd(dir, client, peer string) (stop func(), err error) {
	config := embed.NewConfig()
	config.Dir, config.UnsafeNoFsync = filepath.Join(dir, "etcd"), true
	config.LogLevel, config.LogOutputs = "error", []string{filepath.Join(dir, "etcd.log")}
	config.ListenClientUrls, config.ListenPeerUrls = []url.URL{{Scheme: "http", Host: client}}, []url.URL{{Scheme: "http", Host: peer}}
	config.AdvertiseClientUrls, config.AdvertisePeerUrls = config.ListenClientUrls, config.ListenPeerUrls
	config.InitialCluster = config.InitialClusterFromName(config.Name)
	etcd, err := embed.StartEtcd(config)
	if err != nil {
		return nil, err
	}
	select {
	case <-etcd.Server.ReadyNotify():
		return etcd.Close, nil
	case <-time.After(patience):
		return etcd.Close, errors.New("the embedded etcd did not become ready")
	}
}
