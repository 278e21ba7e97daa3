package controlplane

import "syscall"

// dieWithParent covers a test that panics or times out, when no clean-up runs.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
