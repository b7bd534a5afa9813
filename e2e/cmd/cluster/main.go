// Command cluster runs a control plane with the chart, the demo service and a stand-in for K8up, until it
// is interrupted. bin/kubeconfig exists for as long as the cluster is ready.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/e2e/standin"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
)

// brokenRelease is a version on which no simulated server starts, so that people can watch an upgrade fail.
const brokenRelease = "7.2.99"

func main() {
	o := controlplane.Options{Progress: os.Stderr, Uninstalled: true}
	kubeconfig := flag.String("kubeconfig-out", filepath.Join(checkout.Root(), "bin", "kubeconfig"), "where to write the kubeconfig")
	flag.StringVar(&o.LogDir, "log-dir", "", "keep the logs in this directory")
	flag.StringVar(&o.FunctionBinary, "function-binary", "", "package this binary instead of building the function")
	flag.BoolVar(&o.Debug, "debug", false, "turn on the debug logs of Crossplane and the function")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, o, *kubeconfig)
	stop()
	if err != nil && !errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o controlplane.Options, kubeconfig string) (err error) {
	if err := remove(kubeconfig); err != nil {
		return err
	}
	env, err := harness.Start(ctx, o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove(kubeconfig), env.Stop()) }()

	// People bring XRDs of their own to this cluster.
	if err := standin.RunRBACManager(ctx, env.ControlPlane); err != nil {
		return err
	}
	if err := env.PreinstallChart(ctx); err != nil {
		return err
	}
	env.Service.Break(brokenRelease)
	bin := filepath.Join(checkout.Root(), "bin")
	tools, err := linkTools(ctx, env, bin)
	if err != nil {
		return err
	}
	servers := "simulated, or real with spec.real: true"
	if err := env.InstallDatabases(ctx); err != nil {
		servers = "simulated only: " + err.Error()
	}
	if err := publish(env.Kubeconfig, kubeconfig); err != nil {
		return fmt.Errorf("cannot write the kubeconfig: %w", err)
	}
	crds := "permissive CRDs"
	if env.K8up.RealCRDs {
		crds = "its real CRDs"
	}
	fmt.Printf(`The cluster is ready. Leave it running, and use it from a second terminal:

  export KUBECONFIG=%q PATH="%s:$PATH"

docs/first-policy.md takes you from here to a first upgrade. Ctrl-C stops the cluster, and deletes all that is in it.

  tools    %s
  chart    installed; helm install takes it over, with a package that you push to %s
  kinds    Redis, ClusterRedis and PostgreSQL, in db.example.org/v1
  servers  %s
  broken   no simulated server starts on version %s
  K8up     a stand-in, with %s
  metrics  http://%s/metrics
  logs     %s
`, kubeconfig, bin, tools, env.Registry, servers, brokenRelease, crds, env.FunctionMetricsAddress, env.LogDir)

	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Second):
			if err := env.Err(); err != nil {
				return err
			}
		}
	}
}

// linkTools puts kubectl and Helm beside the plugin, so that one directory on the PATH is enough. It says which tools are there.
func linkTools(ctx context.Context, env *harness.Env, bin string) (string, error) {
	helm, err := env.InstallHelm(ctx)
	if err != nil {
		return "", err
	}
	if err := link(filepath.Join(helm, "helm"), bin); err != nil {
		return "", fmt.Errorf("cannot link Helm: %w", err)
	}
	if env.Kubectl == "" {
		return "helm and the plugin kubectl-maintenance; install kubectl yourself", nil
	}
	if err := link(env.Kubectl, bin); err != nil {
		return "", fmt.Errorf("cannot link kubectl: %w", err)
	}
	return "kubectl, its plugin kubectl maintenance, and helm", nil
}

// link leaves a program that works in place, and replaces a link to one that is gone.
func link(program, dir string) error {
	name := filepath.Join(dir, filepath.Base(program))
	if _, err := os.Stat(name); err == nil {
		return nil
	}
	if err := remove(name); err != nil {
		return err
	}
	return os.Symlink(program, name)
}

// publish copies by renaming, so that whoever waits for the file never reads half of it.
func publish(from, to string) error {
	content, err := os.ReadFile(filepath.Clean(from))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(to+".new", content, 0o600); err != nil { //nolint:gosec // The user chooses the path.
		return err
	}
	return os.Rename(to+".new", to)
}

func remove(file string) error {
	if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
