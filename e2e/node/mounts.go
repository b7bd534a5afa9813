//go:build linux

package node

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// kubeletSettings are machine-wide, and the kubelet exits unless it finds these values or can set them. It is shown plain files.
var kubeletSettings = map[string]string{
	"vm/overcommit_memory": "1", "vm/panic_on_oom": "0", "kernel/panic": "10", "kernel/panic_on_oops": "1",
	"kernel/keys/root_maxkeys": "1000000", "kernel/keys/root_maxbytes": "25000000",
}

// A mounter does nothing more after its first error.
type mounter struct {
	scratch string
	err     error
}

// mountAll hides each place of the machine that the servers would write to.
func mountAll(b blueprint) error {
	m := &mounter{scratch: filepath.Join(b.Dir, "mounts")}
	v2 := onlyCgroupV2()
	hierarchies := map[string]string{}
	for _, c := range b.Cgroups {
		if c.Controllers != "" {
			hierarchies[c.hierarchy()] = strings.Replace(c.Controllers, "name=", "none,name=", 1)
		}
	}
	m.mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, "")
	m.mount("proc", "/proc", "proc", 0, "")
	m.mount("sysfs", "/sys", "sysfs", syscall.MS_RDONLY, "")
	if v2 {
		if m.mount("cgroup2", cgroupRoot, "cgroup2", 0, ""); m.err == nil {
			m.err = vacateRoot()
		}
	} else {
		m.mount("tmpfs", cgroupRoot, "tmpfs", 0, "mode=755")
	}
	for name, controllers := range hierarchies {
		m.mount("cgroup", m.mkdir(cgroupRoot, name), "cgroup", 0, controllers)
	}
	m.protectSettings()
	m.mount("tmpfs", "/run", "tmpfs", 0, "mode=755")
	m.mount("tmpfs", "/dev/shm", "tmpfs", 0, "")
	m.bind(os.DevNull, "/dev/kmsg")
	m.overlay("/etc", "/etc")
	m.overlay("/usr", filepath.Join(b.Tools.Runtime, "usr")+":/usr")
	for _, dir := range []string{"/var/lib", "/var/log"} {
		m.bind(m.mkdir(m.scratch, dir), dir)
	}
	// The kubelet needs shared mounts. They were made private first, so they share nothing with the machine's.
	m.mount("", "/", "", syscall.MS_REC|syscall.MS_SHARED, "")
	return m.err
}

// protectSettings leaves only the settings of the node's own network writable.
func (m *mounter) protectSettings() {
	m.bind("/proc/sys/net", "/proc/sys/net")
	m.bind("/proc/sys", "/proc/sys")
	m.mount("", "/proc/sys", "", syscall.MS_BIND|syscall.MS_REMOUNT|syscall.MS_RDONLY, "")
	for key, value := range kubeletSettings {
		file := filepath.Join(m.mkdir(m.scratch, "settings"), filepath.Base(key))
		m.err = errors.Join(m.err, os.WriteFile(file, []byte(value+"\n"), 0o600))
		m.bind(file, filepath.Join("/proc/sys", key))
	}
}

func (m *mounter) mount(source, target, filesystem string, flags uintptr, options string) {
	if m.err != nil {
		return
	}
	if err := syscall.Mount(source, target, filesystem, flags, options); err != nil {
		m.err = fmt.Errorf("%s: %w", target, err)
	}
}

func (m *mounter) bind(source, target string) {
	m.mount(source, target, "", syscall.MS_BIND|syscall.MS_REC, "")
}

func (m *mounter) overlay(target, lower string) {
	m.mount("overlay", target, "overlay", 0,
		fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s", lower, m.mkdir(m.scratch, target, "upper"), m.mkdir(m.scratch, target, "work")))
}

func (m *mounter) mkdir(elem ...string) string {
	dir := filepath.Join(elem...)
	if m.err == nil {
		m.err = os.MkdirAll(dir, 0o755) //nolint:gosec // It takes the place of a directory that all may read.
	}
	return dir
}
