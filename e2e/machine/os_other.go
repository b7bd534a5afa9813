//go:build !linux

package machine

import (
	"os"
	"syscall"
)

// childAttributes leave a child in our process group: without a parent-death signal, the terminal's Ctrl-C is
// all that ends it if Stop is never called.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }

func kill(p *os.Process) error { return p.Kill() }

// FastTempDir is for data that is written often.
func FastTempDir() string { return os.TempDir() }
