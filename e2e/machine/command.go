package machine

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// A Command is a program to run.
type Command struct {
	Path, Dir string
	Args      []string
	// Env is the whole environment.
	Env []string
	// Stdin is read by Output only.
	Stdin string

	// unprivileged runs it as nobody if we are root.
	unprivileged bool
}

// Output runs a command to its end, as our own user. The error holds what it wrote to standard error.
func (c Command) Output(ctx context.Context) (string, error) {
	cmd := exec.CommandContext(ctx, c.Path, c.Args...) //nolint:gosec // The commands are those of the tests and the demo.
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = c.Dir, append([]string{}, c.Env...), strings.NewReader(c.Stdin), &stderr
	cmd.SysProcAttr, cmd.Cancel, cmd.WaitDelay = childAttributes(), func() error { return kill(cmd.Process) }, time.Second
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("%s: %w: %s", filepath.Base(c.Path), err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

// Run runs a command to its end, with a sign of life every 15 seconds.
func (s *Supervisor) Run(ctx context.Context, name string, cmd Command) error {
	c, err := spawn(cmd, s.LogPath(name))
	if err != nil {
		return fmt.Errorf("cannot run %s: %w", name, err)
	}
	defer c.kill()
	for {
		select {
		case <-time.After(15 * time.Second):
			s.Say("Still running: %s", name)
		case <-ctx.Done():
			return fmt.Errorf("cannot finish %s: %w", name, ctx.Err())
		case <-c.done:
			if !c.state.Success() {
				return fmt.Errorf("%s ended with %s\n%s", name, c.state, Tail(s.LogPath(name)))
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

func spawn(c Command, logPath string) (*child, error) {
	log, err := openLog(logPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // The child has its own descriptor.

	cmd := exec.Command(c.Path, c.Args...) //nolint:gosec,noctx // Our own commands, which outlive any context.
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = c.Dir, append([]string{}, c.Env...), log, log, childAttributes()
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
