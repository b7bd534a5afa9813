package harness

import (
	"context"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
)

// ChartDir has the chart's source.
func ChartDir() string { return filepath.Join(checkout.Root(), "operations", "chart") }

// WithHelm runs a program that finds Helm on its PATH.
func (e *Env) WithHelm(ctx context.Context, command ...string) (string, error) {
	programs, err := e.InstallHelm(ctx)
	if err != nil {
		return "", err
	}
	return machine.Command{Path: "/usr/bin/env", Args: command, Env: e.IsolatedEnv("PATH="+programs+":/usr/bin:/bin", "KUBECONFIG="+e.Kubeconfig)}.Output(ctx)
}

// PreinstallChart installs this checkout's chart, and makes Helm forget the release. So the README's helm install still works, and takes the objects over.
func (e *Env) PreinstallChart(ctx context.Context) error {
	pkg, err := e.PublishFunction(ctx, checkout.Root(), "v0.0.0")
	if err != nil {
		return err
	}
	if _, err := e.WithHelm(ctx, "helm", "install", "maintenance", ChartDir(),
		"--namespace", controlplane.CrossplaneNamespace, "--set", "function.package="+pkg); err != nil {
		return err
	}
	if err := e.Client.DeleteAllOf(ctx, &corev1.Secret{}, client.InNamespace(controlplane.CrossplaneNamespace), client.MatchingLabels{"owner": "helm"}); err != nil {
		return err
	}
	if err := e.AwaitFunction(ctx, pkg); err != nil {
		return err
	}
	return e.AwaitCalendars(ctx)
}
