package controlplane

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// WorkloadHost is the address on which workloads listen.
	WorkloadHost = loopback

	// nobody is the user and the group of an unprivileged workload when we are root.
	nobody = 65534
	// systemCache is where root keeps what nobody must read, because root's home is closed to others.
	systemCache = "/var/cache"
)

func isRoot() bool { return os.Geteuid() == 0 }

// InstallProgram installs one version of a conda-forge package, once, and returns the directory of its programs.
// An unprivileged workload can run them.
func (cp *ControlPlane) InstallProgram(ctx context.Context, pkg, version string) (string, error) {
	name, spec := pkg+"-"+version, pkg+"="+version
	if !isRoot() {
		return cp.installWithConda(ctx, name, spec)
	}
	dir, err := cp.cachedUnder(ctx, systemCache, name, func(dir string) error { return cp.condaCreate(ctx, name, dir, spec) })
	return filepath.Join(dir, "bin"), err
}

// NewVolume returns an empty directory that an unprivileged workload can write. Stop removes it.
func (cp *ControlPlane) NewVolume() (string, error) {
	dir, err := cp.scratchDir(fastTempDir())
	if err == nil && isRoot() {
		err = os.Chown(dir, nobody, nobody)
	}
	return dir, err
}

// FreePort returns a port on WorkloadHost that no control plane uses.
func FreePort(ctx context.Context) (string, error) {
	ports, err := freePorts(ctx, 1)
	if err != nil {
		return "", err
	}
	return ports[0].String(), nil
}

// A Command is what a pod would run.
type Command struct {
	Path string
	Args []string
	// Env is the whole environment.
	Env []string
	// Stdin is read by Output only.
	Stdin string
}

// Output runs a command to its end, as our own user. The error holds what it wrote to standard error.
func (c Command) Output(ctx context.Context) (string, error) {
	cmd := exec.CommandContext(ctx, c.Path, c.Args...) //nolint:gosec // The commands are those of the tests and the demo.
	var stderr strings.Builder
	cmd.Env, cmd.Stdin, cmd.Stderr = append([]string{}, c.Env...), strings.NewReader(c.Stdin), &stderr
	cmd.SysProcAttr, cmd.Cancel, cmd.WaitDelay = childAttributes(), func() error { return kill(cmd.Process) }, time.Second
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("%s: %w: %s", filepath.Base(c.Path), err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

// A Workload is a running Command. Unlike a Process it may exit, and whoever starts it must stop it.
type Workload struct {
	child *child
	log   string
	// logStart is where its output begins, after that of earlier workloads of the same name.
	logStart int
}

// StartWorkload starts a command in a volume, never as root. It logs to a file with the given name.
func (cp *ControlPlane) StartWorkload(name, volume string, c Command) (*Workload, error) {
	log := cp.logPath(name)
	earlier, _ := readFile(log) // The first of its name has no log yet.
	started, err := spawn(command{path: c.Path, args: c.Args, env: append([]string{}, c.Env...), dir: volume, unprivileged: true}, log)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", name, err)
	}
	return &Workload{child: started, log: log, logStart: len(earlier)}, nil
}

// Exited tells whether the workload has ended.
func (w *Workload) Exited() bool { return w.child.exited() }

// Wait waits until the workload has ended, and returns an error unless it succeeded.
func (w *Workload) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		w.child.kill()
		return ctx.Err()
	case <-w.child.done:
	}
	if !w.child.state.Success() {
		return fmt.Errorf("%s: %s", w.child.state, strings.TrimSpace(w.Log()))
	}
	return nil
}

// Log returns what the workload has written.
func (w *Workload) Log() string {
	log, _ := readFile(w.log) // A log that is gone says nothing.
	return string(log[min(w.logStart, len(log)):])
}

// Stop sends a signal and, like a kubelet, kills the workload if it has not ended 30 seconds later.
func (w *Workload) Stop(signal os.Signal) {
	_ = w.child.process.Signal(signal) // It fails only if the workload has ended.
	select {
	case <-w.child.done:
	case <-time.After(30 * time.Second):
		w.child.kill()
	}
}

// OnStop has Stop call cleanup, before the cleanups that were added earlier.
func (cp *ControlPlane) OnStop(cleanup func() error) { cp.onStop(cleanup) }
