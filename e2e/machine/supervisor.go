// Package machine installs programs on this machine, and runs them until it is told to stop.
// The control plane and the node are both built on it.
package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Loopback is the one address on which a server may listen outside a network namespace.
const Loopback = "127.0.0.1"

// A Supervisor owns some processes, their logs and their scratch directories.
type Supervisor struct {
	// Dir is a scratch directory, which Stop removes.
	Dir string
	// LogDir holds a log file per process.
	LogDir string
	// TellingLogs name the processes whose last lines explain most failures.
	TellingLogs []string

	began    time.Time
	progress io.Writer

	progressMu sync.Mutex
	stopOnce   sync.Once

	mu        sync.Mutex
	processes []*Process
	cleanups  []func() error
}

// Supervise returns a Supervisor that tells progress, if that is not nil, of each step. Without logDir, Stop removes the logs.
func Supervise(progress io.Writer, logDir string) (s *Supervisor, err error) {
	s = &Supervisor{began: time.Now(), progress: progress}
	if s.Dir, err = s.ScratchDir(os.TempDir()); err != nil {
		return nil, err
	}
	s.LogDir = cmp.Or(logDir, filepath.Join(s.Dir, "logs"))
	if err := os.MkdirAll(s.LogDir, 0o750); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot create the log directory: %w", err), s.Stop())
	}
	return s, nil
}

// Stop ends everything that it runs and removes its data. It may be called more than once.
func (s *Supervisor) Stop() (err error) {
	s.stopOnce.Do(func() {
		s.mu.Lock()
		cleanups := slices.Clone(s.cleanups)
		s.mu.Unlock()
		for _, cleanup := range slices.Backward(cleanups) {
			err = errors.Join(err, cleanup())
		}
	})
	return err
}

// OnStop has Stop call cleanup, before the cleanups that were added earlier.
func (s *Supervisor) OnStop(cleanup func() error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, cleanup)
}

// Err reports the processes that have exited without being killed, with the ends of their logs.
func (s *Supervisor) Err() (err error) {
	s.mu.Lock()
	processes := slices.Clone(s.processes)
	s.mu.Unlock()
	for _, p := range processes {
		err = errors.Join(err, p.crash())
	}
	return err
}

// LogTails returns the ends of the TellingLogs, for a failure report.
func (s *Supervisor) LogTails() string {
	var b strings.Builder
	for _, name := range s.TellingLogs {
		b.WriteString(Tail(s.LogPath(name)))
	}
	return b.String()
}

// Await calls check until it returns nil. It gives up after two minutes, or as soon as a process crashes.
func (s *Supervisor) Await(ctx context.Context, what string, check func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	var last error
	for {
		err := check(limited)
		if err == nil {
			return nil
		}
		if last == nil || limited.Err() == nil {
			last = err // A call that the deadline cut short says less than the one before it.
		}
		if err := s.Err(); err != nil {
			return fmt.Errorf("cannot wait for %s: %w", what, err)
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-limited.Done():
			if errors.Is(ctx.Err(), context.Canceled) {
				return fmt.Errorf("cannot wait for %s: %w", what, ctx.Err())
			}
			return fmt.Errorf("cannot wait any longer for %s: %w\n%s", what, last, s.LogTails())
		}
	}
}

// Say reports a step, with the time since the start.
func (s *Supervisor) Say(format string, args ...any) {
	if s.progress == nil {
		return
	}
	s.progressMu.Lock()
	defer s.progressMu.Unlock()
	_, _ = fmt.Fprintf(s.progress, "[%5.1fs] %s\n", time.Since(s.began).Seconds(), fmt.Sprintf(format, args...))
}
