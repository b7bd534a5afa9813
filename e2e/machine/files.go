package machine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const scratchPattern = "function-maintenance-cluster-*"

// ScratchDir returns a new directory that Stop removes. It stays locked while this process lives, which lets
// it tell the leftovers of killed runs from the directories of live ones, and remove them.
func (s *Supervisor) ScratchDir(parent string) (string, error) {
	others, _ := filepath.Glob(filepath.Join(parent, scratchPattern)) // The pattern is valid.
	for _, other := range others {
		// A young directory may be about to be locked.
		if info, err := os.Lstat(other); err != nil || !info.IsDir() || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		if lock, err := tryLock(other); err == nil {
			_ = errors.Join(os.RemoveAll(other), lock.Close()) // The next run tries again.
		}
	}
	dir, err := os.MkdirTemp(parent, scratchPattern)
	if err != nil {
		return "", fmt.Errorf("cannot create a scratch directory: %w", err)
	}
	lock, err := tryLock(dir)
	if err != nil {
		return "", errors.Join(err, os.Remove(dir))
	}
	s.OnStop(func() error { return errors.Join(os.RemoveAll(dir), lock.Close()) })
	return dir, nil
}

// Cached returns the named directory of the user's cache, which fill populates once across all processes.
func (s *Supervisor) Cached(ctx context.Context, name string, fill func(dir string) error) (string, error) {
	home, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("cannot find the cache directory: %w", err)
	}
	return s.cachedUnder(ctx, home, name, fill)
}

func (s *Supervisor) cachedUnder(ctx context.Context, home, name string, fill func(dir string) error) (string, error) {
	entry := filepath.Join(home, "function-maintenance", name)
	dir, complete := filepath.Join(entry, "files"), filepath.Join(entry, "complete")
	if err := os.MkdirAll(entry, 0o755); err != nil { //nolint:gosec // It holds programs, which may run as another user.
		return "", fmt.Errorf("cannot create the cache directory: %w", err)
	}
	for waiting := false; !exists(complete); waiting = true {
		lock, err := tryLock(entry)
		if err == nil {
			return dir, errors.Join(fillOnce(dir, complete, fill), lock.Close())
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return "", err
		}
		if !waiting {
			s.Say("Waiting for another process to prepare %s", name)
		}
		select {
		case <-ctx.Done():
			return "", fmt.Errorf("cannot wait for %s: %w", name, ctx.Err())
		case <-time.After(250 * time.Millisecond):
		}
	}
	return dir, nil
}

// fillOnce fills in place rather than by renaming, because a conda environment cannot be moved.
func fillOnce(dir, complete string, fill func(dir string) error) error {
	if exists(complete) {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return fmt.Errorf("cannot remove an unfinished cache entry: %w", err)
	}
	if err := fill(dir); err != nil {
		return err
	}
	return os.WriteFile(complete, nil, 0o600)
}

// tryLock locks a directory until the file is closed or this process ends.
func tryLock(dir string) (*os.File, error) {
	f, err := os.Open(filepath.Clean(dir))
	if err != nil {
		return nil, fmt.Errorf("cannot lock a directory: %w", err)
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot lock %s: %w", dir, err), f.Close())
	}
	return f, nil
}

func exists(path string) bool {
	_, err := os.Stat(filepath.Clean(path))
	return err == nil
}

// ReadFile reads the file at the joined path.
func ReadFile(elem ...string) ([]byte, error) {
	return os.ReadFile(filepath.Clean(filepath.Join(elem...)))
}

// Tail returns the last lines of a log under a heading, or nothing if it is empty.
func Tail(path string) string {
	log, _ := ReadFile(path) // A missing log has no tail.
	text := strings.TrimSpace(string(log[max(0, len(log)-8<<10):]))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	return fmt.Sprintf("--- end of %s ---\n%s\n", filepath.Base(path), strings.Join(lines[max(0, len(lines)-15):], "\n"))
}
