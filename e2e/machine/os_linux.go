package machine

import (
	"os"
	"syscall"
)

// childAttributes make the kernel kill a child when we die. Its own process group keeps Ctrl-C from reaching
// it before Stop does, and lets kill reach its children too.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func kill(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }

// FastTempDir prefers memory, unless there is as little of it as a container gets by default.
func FastTempDir() string {
	const shm, writable = "/dev/shm", 2
	var fs syscall.Statfs_t
	if syscall.Statfs(shm, &fs) == nil && float64(fs.Bavail)*float64(fs.Bsize) >= 2<<30 && syscall.Access(shm, writable) == nil {
		return shm
	}
	return os.TempDir()
}
