package controlplane

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	fluxModule = "github.com/fluxcd/kustomize-controller"

	// Raise fluxRecipe when compileFlux changes what it leaves in the cache.
	fluxRecipe = 1
)

// buildFlux returns a directory with the binary kustomize-controller and, under crds/, the CRD of its module.
func (cp *ControlPlane) buildFlux(ctx context.Context) (string, error) {
	tool := filepath.Join(Root(), "e2e", "tools", "flux")
	mod, modErr := readFile(tool, "go.mod")
	sum, sumErr := readFile(tool, "go.sum")
	if err := errors.Join(modErr, sumErr); err != nil {
		return "", fmt.Errorf("cannot read Flux's tool module: %w", err)
	}
	key := sha256.Sum256(fmt.Append(nil, fluxRecipe, crossplaneToolchain, runtime.GOOS, runtime.GOARCH, mod, sum))
	return cp.cached(ctx, fmt.Sprintf("kustomize-controller-%x", key[:4]), func(dir string) error {
		cp.progress("Building Flux's kustomize-controller (first run only; 10 minutes or more)")
		if err := cp.compileFlux(ctx, tool, dir); err != nil {
			return fmt.Errorf("cannot build kustomize-controller: %w", err)
		}
		return nil
	})
}

func (cp *ControlPlane) compileFlux(ctx context.Context, tool, dir string) error {
	// With Crossplane's toolchain, the standard library is compiled once for both.
	env := append(os.Environ(), "GOTOOLCHAIN="+crossplaneToolchain, "CGO_ENABLED=0", "GOWORK=off", "GOOS=", "GOARCH=", CompilerGC)
	goTool := func(step string, args ...string) error {
		return cp.run(ctx, step, command{path: "go", dir: tool, args: args, env: env})
	}
	// It only has to work, so its 1,700 packages are not optimised.
	if err := goTool("build-flux", "build", "-buildvcs=false", "-gcflags=all=-N -l -dwarf=false", "-gcflags=std=", "-ldflags=-s -w",
		"-o", filepath.Join(dir, fluxController), fluxModule); err != nil {
		return err
	}
	if err := goTool("locate-flux", "list", "-m", "-f", "{{.Dir}}", fluxModule); err != nil {
		return err
	}
	output, err := readFile(cp.logPath("locate-flux"))
	if err != nil {
		return err
	}
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return os.CopyFS(filepath.Join(dir, "crds"), os.DirFS(filepath.Join(lines[len(lines)-1], "config", "crd", "bases")))
}
