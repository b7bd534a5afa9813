package machine

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// KubernetesVersion is that of every cluster that the tests run.
const KubernetesVersion = "1.34.3"

// systemCache is where root keeps what nobody must read, because root's home is closed to others.
const systemCache = "/var/cache"

// InstallKubernetes returns the directory that has conda-forge's etcd, kubectl and Kubernetes servers.
func (s *Supervisor) InstallKubernetes(ctx context.Context) (string, error) {
	return s.InstallWithConda(ctx, "kubernetes-"+KubernetesVersion, "etcd", "kubernetes-server="+KubernetesVersion, "kubernetes-client")
}

// InstallHelm returns the directory that has Helm.
func (s *Supervisor) InstallHelm(ctx context.Context) (string, error) {
	return s.InstallProgram(ctx, "kubernetes-helm", "4.2.0")
}

// InstallProgram installs one version of a conda-forge package, once, and returns the directory of its programs.
// An unprivileged workload can run them.
func (s *Supervisor) InstallProgram(ctx context.Context, pkg, version string) (string, error) {
	name, spec := pkg+"-"+version, pkg+"="+version
	if !isRoot() {
		return s.InstallWithConda(ctx, name, spec)
	}
	dir, err := s.cachedUnder(ctx, systemCache, name, func(dir string) error { return s.CondaCreate(ctx, name, dir, spec) })
	return filepath.Join(dir, "bin"), err
}

// InstallWithConda returns the directory of the packages' programs.
func (s *Supervisor) InstallWithConda(ctx context.Context, name string, packages ...string) (string, error) {
	dir, err := s.Cached(ctx, name, func(dir string) error { return s.CondaCreate(ctx, name, dir, packages...) })
	return filepath.Join(dir, "bin"), err
}

// CondaCreate installs packages of conda-forge into dir.
func (s *Supervisor) CondaCreate(ctx context.Context, name, dir string, packages ...string) error {
	for _, tool := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(tool); err == nil {
			s.Say("Installing %s with %s (first run only)", name, tool)
			return s.Run(ctx, "install-"+name, Command{Path: path, Env: os.Environ(),
				Args: append([]string{"create", "--yes", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}, packages...)})
		}
	}
	return errors.New("cannot find micromamba, mamba or conda")
}

// UnpackDebian unpacks a package into the cache, with any optional ones that exist, and returns the directory of its programs.
func (s *Supervisor) UnpackDebian(ctx context.Context, pkg string, optional ...string) (string, error) {
	dir, err := s.Cached(ctx, pkg+"-debian", func(dir string) error {
		s.Say("Unpacking Debian's %s (first run only)", pkg)
		// Without root, the package lists must do as they are.
		const script = `mkdir -p "$0" && cd "$0" && { [ "$(id -u)" != 0 ] || apt-get update; } && apt-get download "$1" && shift &&
			for more; do apt-get download "$more" || true; done && for deb in *.deb; do dpkg-deb --extract "$deb" . && rm "$deb" || exit; done`
		return s.Run(ctx, "install-"+pkg, Command{Path: "sh", Env: os.Environ(), Args: append([]string{"-c", script, dir, pkg}, optional...)})
	})
	return filepath.Join(dir, "usr", "bin"), err
}
