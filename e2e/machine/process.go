package machine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
)

// A Process is one server.
type Process struct {
	Name, Path string
	// Env is all of its environment but HOME and TMPDIR.
	Args, Env []string
	// Ready is nil if it is ready once started.
	Ready func(context.Context) error

	owner *Supervisor

	mu      sync.Mutex
	current *child // nil: killed.
	retired bool
}

// Serve starts a process that runs until Stop, and waits until it is ready.
func (s *Supervisor) Serve(ctx context.Context, p *Process) error {
	p.owner = s
	s.mu.Lock()
	s.processes = append(s.processes, p)
	s.mu.Unlock()
	s.OnStop(func() error {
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
func (p *Process) LogPath() string { return p.owner.LogPath(p.Name) }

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
	p.Env = append(p.Env, variables...)
}

// Restart kills the process if it runs, starts it on the same addresses, and waits until it is ready.
func (p *Process) Restart(ctx context.Context) error {
	if err := p.Respawn(); err != nil {
		return fmt.Errorf("cannot start %s: %w", p.Name, err)
	}
	if p.Ready == nil {
		return nil
	}
	return p.owner.Await(ctx, p.Name, p.Ready)
}

// Respawn is Restart without the wait.
func (p *Process) Respawn() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.retired {
		return errors.New("its supervisor has stopped")
	}
	p.current.kill()
	p.current, err = spawn(Command{Path: p.Path, Args: p.Args, Env: p.owner.IsolatedEnv(p.Env...)}, p.LogPath())
	return err
}

func (p *Process) crash() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil || !p.current.exited() {
		return nil
	}
	return fmt.Errorf("%s ended with %s\n%s", p.Name, p.current.state, Tail(p.LogPath()))
}

// IsolatedEnv keeps the user's proxies, credentials and kubeconfig away from the servers.
func (s *Supervisor) IsolatedEnv(extra ...string) []string {
	return append([]string{"HOME=" + s.Dir, "TMPDIR=" + s.Dir}, extra...)
}

// LogPath is the log of the process or the step of that name.
func (s *Supervisor) LogPath(name string) string { return filepath.Join(s.LogDir, name+".log") }
