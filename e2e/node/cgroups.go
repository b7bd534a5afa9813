//go:build linux

package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

const (
	cgroupRoot = "/sys/fs/cgroup"
	// CgroupPrefix begins the name of each cgroup that a node makes beside the caller's processes.
	CgroupPrefix = "function-maintenance-node-"
)

// A cgroup is the node's own in one hierarchy.
type cgroup struct {
	// Controllers is empty for cgroup v2.
	Controllers string
	Path        string
}

// hierarchy is the directory under cgroupRoot.
func (c cgroup) hierarchy() string {
	if onlyCgroupV2() {
		return ""
	}
	return cmp.Or(strings.TrimPrefix(c.Controllers, "name="), "unified")
}

func onlyCgroupV2() bool {
	_, err := os.Stat(filepath.Join(cgroupRoot, "cgroup.controllers"))
	return err == nil
}

// makeCgroups makes a child of our own cgroup in each hierarchy, which s removes when it stops.
func makeCgroups(s *machine.Supervisor) (made []cgroup, _ error) {
	own, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(own)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		c := cgroup{Controllers: fields[1]}
		parent := filepath.Join(cgroupRoot, c.hierarchy(), fields[2])
		if _, err := os.Stat(parent); errors.Is(err, fs.ErrNotExist) {
			continue // The hierarchy is not mounted.
		}
		removeAbandoned(parent)
		c.Path = filepath.Join(parent, CgroupPrefix+strconv.Itoa(os.Getpid()))
		if onlyCgroupV2() {
			if err := delegate(s, parent, c.Path+"-caller"); err != nil {
				return nil, fmt.Errorf("%w; cgroup v2 needs a cgroup with no other process, as from systemd-run --scope --property Delegate=yes", err)
			}
		}
		if err := os.Mkdir(c.Path, 0o750); err != nil {
			return nil, err
		}
		// The kernel may take a moment to let go of the last processes.
		s.OnStop(func() error {
			return s.Await(context.Background(), "the removal of "+c.Path, func(context.Context) error { return removeCgroup(c.Path) })
		})
		if c.Controllers == "cpuset" {
			if err := errors.Join(inherit(c.Path, "cpuset.cpus"), inherit(c.Path, "cpuset.mems")); err != nil {
				return nil, err
			}
		}
		made = append(made, c)
	}
	return made, nil
}

// removeAbandoned clears up after a node whose program was killed.
func removeAbandoned(parent string) {
	others, _ := filepath.Glob(filepath.Join(parent, CgroupPrefix+"*")) // The pattern is valid.
	for _, other := range others {
		owner, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(other), CgroupPrefix), "-")
		if _, err := os.Stat("/proc/" + owner); errors.Is(err, fs.ErrNotExist) {
			_ = removeCgroup(other) // The next run tries again.
		}
	}
}

func removeCgroup(path string) error {
	var dirs []string
	err := filepath.WalkDir(path, func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, dir)
		}
		return err
	})
	for _, dir := range slices.Backward(dirs) {
		err = errors.Join(err, os.Remove(dir))
	}
	return err
}

func inherit(child, setting string) error {
	value, err := machine.ReadFile(filepath.Dir(child), setting)
	if err != nil {
		return err
	}
	return setCgroup(child, setting, string(value))
}

func setCgroup(dir, setting, value string) error {
	return os.WriteFile(filepath.Join(dir, setting), []byte(value), 0o600)
}

// delegate passes a v2 cgroup's controllers on to its children. It may then have no process itself, so this one moves to a leaf.
func delegate(s *machine.Supervisor, parent, leaf string) error {
	available, errAvailable := machine.ReadFile(parent, "cgroup.controllers")
	passedOn, errPassedOn := machine.ReadFile(parent, "cgroup.subtree_control")
	if err := errors.Join(errAvailable, errPassedOn); err != nil || len(strings.Fields(string(passedOn))) > 0 {
		return err
	}
	if err := os.Mkdir(leaf, 0o750); err != nil {
		return err
	}
	all := func(sign string) string { return sign + strings.Join(strings.Fields(string(available)), " "+sign) }
	s.OnStop(func() error {
		return errors.Join(setCgroup(parent, "cgroup.subtree_control", all("-")), moveSelf(parent), os.Remove(leaf))
	})
	return errors.Join(moveSelf(leaf), setCgroup(parent, "cgroup.subtree_control", all("+")))
}

func moveSelf(dir string) error { return setCgroup(dir, "cgroup.procs", "0") }

func joinCgroups(cgroups []cgroup) (err error) {
	for _, c := range cgroups {
		err = errors.Join(err, moveSelf(c.Path))
	}
	return err
}

// vacateRoot moves the node's two processes to a leaf, so that the kubelet can pass on the controllers of cgroup v2.
func vacateRoot() error {
	leaf := filepath.Join(cgroupRoot, "servers")
	return errors.Join(os.Mkdir(leaf, 0o750), setCgroup(leaf, "cgroup.procs", "1"), moveSelf(leaf))
}
