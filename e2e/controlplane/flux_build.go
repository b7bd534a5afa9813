package controlplane

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

const (
	fluxModule = "github.com/fluxcd/kustomize-controller"

	// Raise fluxRecipe when compileFlux changes what it leaves in the cache.
	fluxRecipe = 1
)

// buildFlux returns a directory with the binary kustomize-controller and, under crds/, the CRD of its module.
func (cp *ControlPlane) buildFlux(ctx context.Context) (string, error) {
	tool := filepath.Join(Root(), "e2e", "tools", "flux")
	_, key, err := readToolModule(tool, fluxRecipe)
	if err != nil {
		return "", err
	}
	return cp.cached(ctx, "kustomize-controller-"+key, func(dir string) error {
		cp.progress("Building Flux's kustomize-controller (first run only; 10 minutes or more)")
		if err := cp.compileFlux(ctx, tool, dir); err != nil {
			return fmt.Errorf("cannot build kustomize-controller: %w", err)
		}
		return nil
	})
}

func (cp *ControlPlane) compileFlux(ctx context.Context, tool, dir string) error {
	// It only has to work, so its 1,700 packages are not optimised.
	if err := cp.goTool(ctx, tool, "build-flux", "build", "-buildvcs=false", "-gcflags=all=-N -l -dwarf=false", "-gcflags=std=", "-ldflags=-s -w",
		"-o", filepath.Join(dir, fluxController), fluxModule); err != nil {
		return err
	}
	source, err := cp.moduleDir(ctx, tool, "locate-flux", fluxModule)
	if err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(dir, "crds"), os.DirFS(filepath.Join(source, "config", "crd", "bases")))
}
