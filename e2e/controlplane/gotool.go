package controlplane

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
)

// readToolModule returns the go.mod in a directory under e2e/tools, and a key that changes with all that a build of it depends on.
func readToolModule(dir string, recipe int) (mod []byte, key string, _ error) {
	mod, modErr := readFile(dir, "go.mod")
	sum, sumErr := readFile(dir, "go.sum")
	if err := errors.Join(modErr, sumErr); err != nil {
		return nil, "", fmt.Errorf("cannot read the tool module: %w", err)
	}
	digest := sha256.Sum256(fmt.Append(nil, recipe, crossplaneToolchain, runtime.GOOS, runtime.GOARCH, mod, sum))
	return mod, fmt.Sprintf("%x", digest[:4]), nil
}

// goTool runs go in a tool module. All of them use Crossplane's toolchain.
func (cp *ControlPlane) goTool(ctx context.Context, dir, step string, args ...string) error {
	env := append(os.Environ(), "GOTOOLCHAIN="+crossplaneToolchain, "CGO_ENABLED=0", "GOWORK=off", "GOOS=", "GOARCH=", CompilerGC)
	return cp.run(ctx, step, command{path: "go", dir: dir, args: args, env: env})
}

// moduleDir is where the source of one of a tool module's dependencies is.
func (cp *ControlPlane) moduleDir(ctx context.Context, dir, step, module string) (string, error) {
	if err := cp.goTool(ctx, dir, step, "list", "-m", "-f", "{{.Dir}}", module); err != nil {
		return "", err
	}
	output, err := readFile(cp.logPath(step))
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return lines[len(lines)-1], err
}
