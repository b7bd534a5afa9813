package machine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
)

// ReadToolModule returns the go.mod in a directory under e2e/tools, and a key that changes with all that a build of it depends on.
func ReadToolModule(dir string, recipe int) (mod []byte, key string, _ error) {
	mod, modErr := ReadFile(dir, "go.mod")
	sum, sumErr := ReadFile(dir, "go.sum")
	if err := errors.Join(modErr, sumErr); err != nil {
		return nil, "", fmt.Errorf("cannot read the tool module: %w", err)
	}
	return mod, Digest(recipe, crossplaneToolchain, runtime.GOOS, runtime.GOARCH, mod, sum), nil
}

// Digest is a short name for what went into an entry of the cache.
func Digest(inputs ...any) string {
	digest := sha256.Sum256(fmt.Append(nil, inputs...))
	return fmt.Sprintf("%x", digest[:4])
}

// GoTool runs go in a tool module. All of them use Crossplane's toolchain.
func (s *Supervisor) GoTool(ctx context.Context, dir, step string, args ...string) error {
	env := append(os.Environ(), "GOTOOLCHAIN="+crossplaneToolchain, "CGO_ENABLED=0", "GOWORK=off", "GOOS=", "GOARCH=", CompilerGC)
	return s.Run(ctx, step, Command{Path: "go", Dir: dir, Args: args, Env: env})
}

// ModuleDir is where the source of one of a tool module's dependencies is.
func (s *Supervisor) ModuleDir(ctx context.Context, dir, step, module string) (string, error) {
	if err := s.GoTool(ctx, dir, step, "list", "-m", "-f", "{{.Dir}}", module); err != nil {
		return "", err
	}
	output, err := ReadFile(s.LogPath(step))
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return lines[len(lines)-1], err
}

// BuildUnoptimized compiles a program of a tool module that only has to work. It compiles much faster.
func (s *Supervisor) BuildUnoptimized(ctx context.Context, dir, step, program, output string, ldflags ...string) error {
	return s.GoTool(ctx, dir, step, "build", "-buildvcs=false", "-trimpath", "-gcflags=all=-N -l -dwarf=false", "-gcflags=std=-dwarf=false",
		"-ldflags="+strings.Join(append(ldflags, "-s -w"), " "), "-o", output, program)
}
