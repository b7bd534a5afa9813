package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

const (
	envtestVersion = "1.34.x" // envtest is not published for every patch release.
	setupEnvtest   = "sigs.k8s.io/controller-runtime/tools/setup-envtest@release-0.23"
)

// kubernetesBinaries are paths. The controller manager and kubectl may be missing.
type kubernetesBinaries struct{ etcd, apiServer, controllerManager, kubectl string }

func (b kubernetesBinaries) usable() bool { return b.etcd != "" && b.apiServer != "" }

// binariesIn looks in dir, or on the PATH if dir is empty.
func binariesIn(dir string) kubernetesBinaries {
	find := func(name string) string {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err != nil {
			return ""
		}
		return path
	}
	b := kubernetesBinaries{find("etcd"), find("kube-apiserver"), find("kube-controller-manager"), find("kubectl")}
	if b.kubectl == "" && dir != "" {
		b.kubectl = binariesIn("").kubectl
	}
	return b
}

func (cp *ControlPlane) findKubernetes(ctx context.Context) (kubernetesBinaries, error) {
	dir := os.Getenv("KUBEBUILDER_ASSETS")
	if dir == "" && !binariesIn("").usable() {
		var condaErr, err error
		if dir, condaErr = cp.InstallKubernetes(ctx); condaErr != nil {
			if ctx.Err() != nil {
				return kubernetesBinaries{}, condaErr
			}
			cp.Say("Falling back to setup-envtest: %v", condaErr)
			if dir, err = cp.installWithEnvtest(ctx); err != nil {
				return kubernetesBinaries{}, fmt.Errorf("cannot install etcd and kube-apiserver; set KUBEBUILDER_ASSETS to a directory that has them: %w", errors.Join(condaErr, err))
			}
		}
	}
	b := binariesIn(dir)
	if !b.usable() {
		return b, fmt.Errorf("cannot find etcd and kube-apiserver in %s", dir)
	}
	return b, nil
}

func (cp *ControlPlane) installWithEnvtest(ctx context.Context) (string, error) {
	dir, err := cp.Cached(ctx, "envtest-"+envtestVersion, func(dir string) error {
		cp.Say("Installing etcd and Kubernetes %s with setup-envtest (first run only)", envtestVersion)
		cmd := machine.Command{Path: "setup-envtest", Args: []string{"use", envtestVersion, "--bin-dir", dir}}
		if _, err := exec.LookPath(cmd.Path); err != nil {
			cmd = machine.Command{Path: "go", Args: append([]string{"run", setupEnvtest}, cmd.Args...)}
		}
		cmd.Env = os.Environ()
		return cp.Run(ctx, "install-envtest", cmd)
	})
	if err != nil {
		return "", err
	}
	found, _ := filepath.Glob(filepath.Join(dir, "k8s", "*", "kube-apiserver")) // The pattern is valid.
	if len(found) == 0 {
		return "", fmt.Errorf("cannot find kube-apiserver under %s", dir)
	}
	return filepath.Dir(found[0]), nil
}
