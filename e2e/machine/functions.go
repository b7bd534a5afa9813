package machine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
)

// The public composition functions that the tests run, in the versions of e2e/tools/functions.
const (
	PatchAndTransform  = "function-patch-and-transform"
	EnvironmentConfigs = "function-environment-configs"
)

// BuildFunctions builds the public functions once, and returns the directory that has their programs.
func (s *Supervisor) BuildFunctions(ctx context.Context) (string, error) {
	tool := filepath.Join(checkout.Root(), "e2e", "tools", "functions")
	_, key, err := ReadToolModule(tool, recipe)
	if err != nil {
		return "", err
	}
	return s.Cached(ctx, "functions-"+key, func(dir string) error {
		work := filepath.Join(dir, "build")
		if err := os.CopyFS(work, os.DirFS(tool)); err != nil {
			return err
		}
		for _, function := range []string{PatchAndTransform, EnvironmentConfigs} {
			s.Say("Building %s (first run only)", function)
			if err := s.compileFunction(ctx, work, function, filepath.Join(dir, function)); err != nil {
				return fmt.Errorf("cannot build %s: %w", function, err)
			}
		}
		return os.RemoveAll(work)
	})
}

// compileFunction changes one thing in a copy of the program: it serves no metrics. They would listen on every
// interface, and no flag turns them off.
func (s *Supervisor) compileFunction(ctx context.Context, work, function, output string) error {
	module, step, source := "github.com/crossplane-contrib/"+function, "build-"+function, filepath.Join(work, function)
	if err := s.GoTool(ctx, work, step, "mod", "download", module); err != nil {
		return err
	}
	original, err := s.ModuleDir(ctx, work, step, module)
	if err != nil {
		return err
	}
	if err := errors.Join(os.CopyFS(source, os.DirFS(original)), os.Remove(filepath.Join(source, "go.mod"))); err != nil {
		return err
	}
	code, err := ReadFile(source, "main.go")
	if err != nil {
		return err
	}
	const option = "function.Listen("
	before, after, found := strings.Cut(string(code), option)
	if !found {
		return fmt.Errorf("cannot turn its metrics off: main.go has no %s", option)
	}
	if err := os.WriteFile(filepath.Join(source, "main.go"), []byte(before+`function.WithMetricsServer(""), `+option+after), 0o600); err != nil {
		return err
	}
	return s.buildOptimized(ctx, work, step, "./"+function, output)
}
