package controlplane

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
)

const (
	fluxModule = "github.com/fluxcd/kustomize-controller"

	// Raise fluxRecipe when compileFlux changes what it leaves in the cache.
	fluxRecipe = 1
)

// buildFlux returns a directory with the binary kustomize-controller and, under crds/, the CRD of its module.
func (cp *ControlPlane) buildFlux(ctx context.Context) (string, error) {
	tool := filepath.Join(checkout.Root(), "e2e", "tools", "flux")
	_, key, err := machine.ReadToolModule(tool, fluxRecipe)
	if err != nil {
		return "", err
	}
	return cp.Cached(ctx, "kustomize-controller-"+key, func(dir string) error {
		cp.Say("Building Flux's kustomize-controller (first run only; 10 minutes or more)")
		if err := cp.compileFlux(ctx, tool, dir); err != nil {
			return fmt.Errorf("cannot build kustomize-controller: %w", err)
		}
		return nil
	})
}

func (cp *ControlPlane) compileFlux(ctx context.Context, tool, dir string) error {
	if err := cp.BuildUnoptimized(ctx, tool, "build-flux", fluxModule, filepath.Join(dir, fluxController)); err != nil {
		return err
	}
	source, err := cp.ModuleDir(ctx, tool, "locate-flux", fluxModule)
	if err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(dir, "crds"), os.DirFS(filepath.Join(source, "config", "crd", "bases")))
}
