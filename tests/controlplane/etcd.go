package controlplane

import (
	"errors"
	"net"
	"net/url"
	"path/filepath"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
)

// startEtcd runs the etcd binary, which in conda-forge's build is too old for streaming lists.
func startEtcd(binary, dir, client, peer string) (stop func(), err error) {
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
