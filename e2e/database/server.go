package database

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

// answerTimeout is how long a server may take to start and to answer.
const answerTimeout = 30 * time.Second

// A Server is a volume and a port, and the process that serves the one on the other.
type Server struct {
	Engine Engine
	// Volume is the directory of its data.
	Volume string
	// Port is its port on controlplane.WorkloadHost.
	Port string

	host      *Host
	namespace string
	driver    driver

	mu          sync.Mutex
	bin         string            // The programs of the version that was started last.
	process     *machine.Workload // nil: stopped.
	initialized bool
	removed     bool
	upgrades    bool
	down        bool
	major       string
	// flags are added to the server's own, and pause is how long it stays away when it changes its version.
	flags []string
	pause time.Duration
	// refused has the programs whose pg_upgrade has failed, which is not tried again.
	refused map[string]error
	damaged bool
	restore sync.Once
	// errRestore is why the one restore has failed.
	errRestore error
}

// Run makes this version serve the volume, after a clean stop of any other, and returns the version that the
// server then reports. If the server exits, the error is its own account of why.
func (s *Server) Run(ctx context.Context, version string) (string, error) {
	bin, err := s.host.Programs(string(s.Engine) + ":" + version)
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down {
		return "", errors.New("its node is down")
	}
	if s.process == nil || s.process.Exited() || s.bin != bin {
		s.stop()
		time.Sleep(s.pause)
		major, _, _ := strings.Cut(version, ".")
		if s.upgrades && s.initialized && major != s.major {
			if s.refused[bin] == nil {
				s.refused[bin] = s.upgradeData(ctx, bin)
			}
			if err := s.refused[bin]; err != nil {
				return "", err
			}
		}
		s.major = major
		if err := s.start(ctx, bin); err != nil {
			return "", err
		}
	}
	return s.awaitAnswer(ctx)
}

func (s *Server) start(ctx context.Context, bin string) (err error) {
	if s.removed {
		return errors.New("the server was removed")
	}
	if command, needed := s.driver.initialize(bin, s.Volume); needed && !s.initialized {
		if err := s.runToEnd(ctx, s.Volume, command); err != nil {
			return fmt.Errorf("cannot initialize the volume: %w", err)
		}
	}
	s.initialized, s.bin = true, bin
	serve := s.driver.serve(bin, s.Volume, s.Port)
	serve.Args = append(serve.Args, s.flags...)
	s.process, err = s.host.cp.StartWorkload(s.logName(), s.Volume, serve)
	return err
}

func (s *Server) logName() string { return string(s.Engine) + "-" + s.namespace }

func (s *Server) runToEnd(ctx context.Context, dir string, command machine.Command) error {
	workload, err := s.host.cp.StartWorkload(s.logName(), dir, command)
	if err != nil {
		return err
	}
	return workload.Wait(ctx)
}

// UsePgUpgrade has a PostgreSQL server run pg_upgrade before it starts another major version, as an operator would.
func (s *Server) UsePgUpgrade() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.upgrades = true
}

// ReplicateFrom makes a Redis server the replica of another, now and after each restart.
func (s *Server) ReplicateFrom(ctx context.Context, primary *Server) error {
	s.mu.Lock()
	s.flags = []string{"--replicaof", controlplane.WorkloadHost, primary.Port}
	s.mu.Unlock()
	_, err := s.Query(ctx, "REPLICAOF", controlplane.WorkloadHost, primary.Port)
	return err
}

// RestartSlowly keeps the server away for a time in each restart, as the pull of an image would.
func (s *Server) RestartSlowly(pause time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pause = pause
}

func (s *Server) upgradeData(ctx context.Context, bin string) error {
	volume, errVolume := s.host.cp.NewVolume()
	sockets, errSockets := s.host.cp.NewVolume()
	if err := errors.Join(errVolume, errSockets); err != nil {
		return err
	}
	initialize, _ := postgres{}.initialize(bin, volume)
	for _, command := range []machine.Command{initialize, postgres{}.upgrade(s.bin, s.Volume, bin, volume)} {
		if err := s.runToEnd(ctx, sockets, command); err != nil {
			return errors.New("cannot upgrade the data: " + upgradeComplaint(err.Error()))
		}
	}
	s.Volume = volume
	return nil
}

func (s *Server) awaitAnswer(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	for {
		version, err := s.driver.version(ctx, client{s.bin, s.Port})
		switch {
		case err == nil:
			return version, nil
		case s.process.Exited():
			log := strings.Split(strings.TrimSpace(s.process.Log()), "\n")
			return "", fmt.Errorf("the server exited: %s", strings.Join(s.driver.complaint(log), " "))
		case ctx.Err() != nil:
			return "", fmt.Errorf("the server does not answer: %w", err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// Stop stops the server cleanly, and waits until it is gone.
func (s *Server) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
}

func (s *Server) stop() {
	if s.process != nil {
		s.process.Stop(s.driver.stopSignal())
		s.process = nil
	}
}

// SetDown stops the server and keeps it from starting, as the loss of its node would, or ends that.
func (s *Server) SetDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down = down; down {
		s.stop()
	}
}

// Stopped tells whether the server was told to stop. One that has crashed is about to be started again.
func (s *Server) Stopped() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.process == nil
}

// Remove stops the server for good, and frees its namespace.
func (s *Server) Remove() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop()
	s.removed = true
	s.host.forget(s)
}

func (s *Server) client() client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return client{s.bin, s.Port}
}

// Query runs redis-cli or psql against the server, with these arguments.
func (s *Server) Query(ctx context.Context, args ...string) (string, error) {
	out, err := s.driver.query(s.client(), args...).Output(ctx)
	if err != nil {
		return "", fmt.Errorf("cannot query the server in %s: %w", s.namespace, err)
	}
	return strings.TrimSpace(out), nil
}

// DumpCommand returns the command that writes a backup to standard output. It returns none for a server whose
// volume can be copied while it runs.
func (s *Server) DumpCommand() []string {
	if s.Engine != PostgreSQL {
		return nil
	}
	dump := postgres{}.dump(s.client())
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.damaged {
		return append([]string{"sh", "-c", `"$@" | sed '0,/^row:.*\t/s/\t/ /'`, "sh"}, dump...)
	}
	return dump
}

// DamageDumps spoils one row in each backup of a PostgreSQL server, without an error.
func (s *Server) DamageDumps() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.damaged = true
}

// Restore loads the dump in a namespace's snapshot into a PostgreSQL server that runs. It does so once, and then repeats its result.
func (s *Server) Restore(ctx context.Context, namespace, snapshot string) error {
	s.restore.Do(func() {
		load := postgres{}.query(s.client(), "--quiet", "--file=-")
		if load.Stdin, s.errRestore = s.host.ReadDump(ctx, namespace, snapshot); s.errRestore == nil {
			_, s.errRestore = load.Output(ctx)
		}
	})
	return s.errRestore
}
