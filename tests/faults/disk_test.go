package faults

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// disk is a folder, and if the test may mount one, a small file system of its own.
type disk struct {
	t       *testing.T
	dir     string
	mounted bool
}

func newDisk(t *testing.T, size string) *disk {
	d := &disk{t: t, dir: t.TempDir()}
	if d.mounted = exec.Command("mount", "-t", "tmpfs", "-o", "size="+size, "tmpfs", d.dir).Run() == nil; d.mounted {
		t.Cleanup(func() { require.NoError(t, exec.Command("umount", "--lazy", d.dir).Run()) })
	}
	return d
}

func (d *disk) data() string { return filepath.Join(d.dir, "data") }

func (d *disk) fill() (free func()) {
	ballast, err := os.Create(filepath.Join(d.dir, "ballast"))
	require.NoError(d.t, err)
	for block := make([]byte, 1<<20); err == nil; {
		_, err = ballast.Write(block)
	}
	require.ErrorIs(d.t, err, syscall.ENOSPC)
	require.NoError(d.t, ballast.Close())
	return func() { require.NoError(d.t, os.Remove(ballast.Name())) }
}
