package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// A Process is one server of the control plane.
type Process struct {
	cp    *ControlPlane
	name  string
	path  string
	args  []string
	env   []string
	ready func(context.Context) error // nil: ready once started.

	mu      sync.Mutex
	current *child // nil: killed.
	retired bool
}

// serve starts a process that runs until Stop, and waits until it is ready.
func (cp *ControlPlane) serve(ctx context.Context, p *Process) error {
	p.cp = cp
	cp.mu.Lock()
	cp.processes = append(cp.processes, p)
	cp.mu.Unlock()
	cp.onStop(func() error {
		p.mu.Lock()
		p.retired = true
		p.mu.Unlock()
		p.Kill() // Nothing is worth a graceful shutdown: the data is about to be removed.
		return nil
	})
	return p.Restart(ctx)
}

// PID returns the process's id, or 0 if it is not running.
func (p *Process) PID() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil || p.current.exited() {
		return 0
	}
	return p.current.process.Pid
}

// LogPath returns the path of the process's log, which goes on across restarts.
func (p *Process) LogPath() string { return p.cp.logPath(p.name) }

// Kill ends the process with SIGKILL and waits until it is gone.
func (p *Process) Kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current.kill()
	p.current = nil
}

// SetEnv adds to the environment of the process's next start.
func (p *Process) SetEnv(variables ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.env = append(p.env, variables...)
}

// Restart kills the process if it runs, starts it on the same addresses, and waits until it is ready.
func (p *Process) Restart(ctx context.Context) error {
	if err := p.respawn(); err != nil {
		return fmt.Errorf("cannot start %s: %w", p.name, err)
	}
	if p.ready == nil {
		return nil
	}
	return p.cp.Await(ctx, p.name, p.ready)
}

func (p *Process) respawn() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.retired {
		return errors.New("the control plane has stopped")
	}
	p.current.kill()
	p.current, err = spawn(command{path: p.path, args: p.args, env: p.cp.isolatedEnv(p.env...)}, p.LogPath())
	return err
}

func (p *Process) crash() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil || !p.current.exited() {
		return nil
	}
	return fmt.Errorf("%s ended with %s\n%s", p.name, p.current.state, tail(p.LogPath()))
}

// isolatedEnv keeps the user's proxies, credentials and kubeconfig away from the servers.
func (cp *ControlPlane) isolatedEnv(extra ...string) []string {
	return append([]string{"HOME=" + cp.dir, "TMPDIR=" + cp.dir}, extra...)
}

func (cp *ControlPlane) logPath(name string) string { return filepath.Join(cp.LogDir, name+".log") }

type command struct {
	path, dir string
	args, env []string // A nil env is inherited.
	// unprivileged runs it as nobody if we are root.
	unprivileged bool
}

// run runs a command to its end, with a sign of life every 15 seconds.
func (cp *ControlPlane) run(ctx context.Context, name string, cmd command) error {
	c, err := spawn(cmd, cp.logPath(name))
	if err != nil {
		return fmt.Errorf("cannot run %s: %w", name, err)
	}
	defer c.kill()
	for {
		select {
		case <-time.After(15 * time.Second):
			cp.progress("Still running: %s", name)
		case <-ctx.Done():
			return fmt.Errorf("cannot finish %s: %w", name, ctx.Err())
		case <-c.done:
			if !c.state.Success() {
				return fmt.Errorf("%s ended with %s\n%s", name, c.state, tail(cp.logPath(name)))
			}
			return nil
		}
	}
}

type child struct {
	process *os.Process
	done    chan struct{}
	state   *os.ProcessState // Set before done is closed.
}

func spawn(c command, logPath string) (*child, error) {
	log, err := openLog(logPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // The child has its own descriptor.

	cmd := exec.Command(c.path, c.args...) //nolint:gosec,noctx // Our own commands, which outlive any context.
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = c.dir, c.env, log, log, childAttributes()
	if c.unprivileged && isRoot() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	spawned, started := &child{done: make(chan struct{})}, make(chan error)
	go func() {
		// The parent-death signal fires when the forking thread ends, so hold that thread until the child is gone.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		spawned.process = cmd.Process
		if started <- err; err != nil {
			return
		}
		_ = cmd.Wait() // The state says the same.
		spawned.state = cmd.ProcessState
		close(spawned.done)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return spawned, nil
}

func (c *child) exited() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

func (c *child) kill() {
	if c == nil || c.exited() {
		return
	}
	_ = kill(c.process) // It fails only if the child has just gone.
	<-c.done
}

func openLog(path string) (*os.File, error) {
	return os.OpenFile(filepath.Clean(path), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}
