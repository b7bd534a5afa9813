//go:build linux

// Package node runs a real Kubernetes of one node, without Docker: a kubelet, containerd, DNS, a registry and S3,
// with Crossplane and CloudNativePG in pods. It needs root.
//
// It leaves the machine as it found it. All of it is in namespaces of its own, with no route out, and in children of
// the caller's cgroups. When its first process ends, the kernel ends the others and removes their mounts.
//
// It unpacks Debian's and conda-forge's packages into the cache, and builds its images from those and from source. The kernel may
// load its modules for bridges, overlays and iptables. It has been run on cgroup v1 only. On cgroup v2 it needs a cgroup to itself,
// which make e2e asks of systemd-run.
//
// To look around, run bin/node -log-dir /tmp/logs sleep infinity after a first make e2e LABEL=node.
// That prints the nsenter command which enters the node.
package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

// The node's network. Pods reach the node's own servers at its address.
const (
	nodeName     = "node"
	nodeAddress  = "10.244.0.1"
	podRange     = "10.244.0.0/24"
	serviceRange = "10.96.0.0/16"
	apiService   = "10.96.0.1"
	registryHost = "registry.test"
	s3Address    = "s3.test:9000"
)

// Options configure a node.
type Options struct {
	// Progress receives a line for each step of the install.
	Progress io.Writer
	// LogDir receives a log file per server, and is kept.
	LogDir string
	// Command runs inside the node once it is ready.
	Command []string
}

// A blueprint is what the node's own processes are told.
type blueprint struct {
	// Dir has all that the node writes.
	Dir, LogDir string
	Command     []string
	Tools       tools
	Cgroups     []cgroup
}

// Run installs what a node needs, starts one, and runs a command in it. When it returns, nothing of the node is left.
// The program's main function must call Enter first.
func Run(ctx context.Context, o Options) (err error) {
	s, err := machine.Supervise(o.Progress, o.LogDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Stop()) }()
	b := blueprint{Dir: s.Dir, LogDir: s.LogDir, Command: o.Command}
	if b.Tools, err = install(ctx, s); err != nil {
		return fmt.Errorf("cannot install the node: %w", err)
	}
	if b.Cgroups, err = makeCgroups(s); err != nil {
		return fmt.Errorf("cannot make the node's cgroups: %w", err)
	}
	encoded, err := json.Marshal(b)
	if err != nil {
		return err
	}
	path := filepath.Join(s.Dir, "blueprint.json")
	if err := os.WriteFile(path, encoded, 0o600); err != nil {
		return err
	}
	// The parent-death signal fires when the forking thread ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	first := again(ctx, roleInit, path, syscall.CLONE_NEWNET|syscall.CLONE_NEWNS|syscall.CLONE_NEWPID|syscall.CLONE_NEWUTS|syscall.CLONE_NEWIPC)
	first.SysProcAttr.Setpgid, first.SysProcAttr.Pdeathsig = true, syscall.SIGKILL
	if err := first.Start(); err != nil {
		return fmt.Errorf("cannot make the node's namespaces, which needs root with CAP_SYS_ADMIN: %w", err)
	}
	s.Say("To look inside the node: nsenter --target %d --net --mount --pid --uts", first.Process.Pid)
	if err := first.Wait(); ctx.Err() == nil {
		return err
	}
	return ctx.Err()
}

// again is this very program in another role, and in new namespaces.
func again(ctx context.Context, role, blueprintPath string, namespaces uintptr) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/proc/self/exe")
	cmd.Args, cmd.Stdout, cmd.Stderr = []string{role, blueprintPath}, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: namespaces}
	return cmd
}
