//go:build !linux

package controlplane

import (
	"os"
	"syscall"
)

// childAttributes leave a child in our process group: without a parent-death signal, the terminal's Ctrl-C is
// all that ends it if Stop is never called.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }

func kill(p *os.Process) error { return p.Kill() }

func fastTempDir() string { return os.TempDir() }
