package machine

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"
)

// nobody is the user and the group of an unprivileged workload when we are root.
const nobody = 65534

func isRoot() bool { return os.Geteuid() == 0 }

// NewVolume returns an empty directory that an unprivileged workload can write. Stop removes it.
func (s *Supervisor) NewVolume() (string, error) {
	dir, err := s.ScratchDir(FastTempDir())
	if err == nil && isRoot() {
		err = os.Chown(dir, nobody, nobody)
	}
	return dir, err
}

// A Workload is a running Command. Unlike a Process it may exit, and whoever starts it must stop it.
type Workload struct {
	child *child
	log   string
	// logStart is where its output begins, after that of earlier workloads of the same name.
	logStart int
}

// StartWorkload starts a command in a volume, never as root. It logs to a file with the given name.
func (s *Supervisor) StartWorkload(name, volume string, c Command) (*Workload, error) {
	log := s.LogPath(name)
	earlier, _ := ReadFile(log) // The first of its name has no log yet.
	c.Dir, c.unprivileged = volume, true
	started, err := spawn(c, log)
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
	log, _ := ReadFile(w.log) // A log that is gone says nothing.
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
