package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
)

// A User has a shell with kubectl and the plugin, and a kubeconfig for one cluster.
type User struct{ kubeconfig, kubectl string }

// NewUser takes the paths of a kubeconfig and of kubectl.
func NewUser(kubeconfig, kubectl string) User { return User{kubeconfig, kubectl} }

func cliPath() string { return filepath.Join(checkout.Root(), "bin", "kubectl-maintenance") }

// BuildCLI builds the plugin that every User runs.
func BuildCLI(ctx context.Context) error {
	build := machine.Command{Path: "go", Args: []string{"build", "-o", cliPath(), "./cmd/kubectl-maintenance"}, Dir: checkout.Root(), Env: append(os.Environ(), machine.CompilerGC)}
	if _, err := build.Output(ctx); err != nil {
		return fmt.Errorf("cannot build the CLI: %w", err)
	}
	return nil
}

func (u User) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...) //nolint:gosec // The callers are the tests and the demo.
	cmd.Env = append(os.Environ(), "KUBECONFIG="+u.kubeconfig)
	return cmd
}

func (u User) run(ctx context.Context, program, stdin string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := u.command(ctx, program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("%s %s: %w: %s", filepath.Base(program), strings.Join(args, " "), err, stderr.String())
	}
	return string(out), nil
}

// CLI runs kubectl maintenance. The error holds what it wrote to standard error.
func (u User) CLI(ctx context.Context, args ...string) (string, error) {
	return u.run(ctx, cliPath(), "", args...)
}

// Command is kubectl maintenance, for a caller who needs more of the process than CLI tells.
func (u User) Command(ctx context.Context, args ...string) *exec.Cmd {
	return u.command(ctx, cliPath(), args...)
}

// RunKubectl runs kubectl.
func (u User) RunKubectl(ctx context.Context, args ...string) (string, error) {
	return u.PipeToKubectl(ctx, "", args...)
}

// PipeToKubectl runs kubectl with an input.
func (u User) PipeToKubectl(ctx context.Context, input string, args ...string) (string, error) {
	return u.run(ctx, u.kubectl, input, args...)
}

// Paste runs a command line in a shell, as a person would who has kubectl and the plugin on the PATH.
func (u User) Paste(ctx context.Context, command string) (string, error) {
	kubectl, err := exec.LookPath(u.kubectl)
	if err != nil {
		return "", fmt.Errorf("cannot paste a command without kubectl: %w", err)
	}
	return u.run(ctx, "sh", "", "-c", `PATH="$0:$PATH"; `+command, filepath.Dir(cliPath())+":"+filepath.Dir(kubectl))
}
