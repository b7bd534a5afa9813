//go:build linux

package node

import (
	"context"
	"path/filepath"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

// installCrossplane uses its own chart, with Operations on and the registry's CA trusted. All else is the default.
func (n *node) installCrossplane(ctx context.Context) error {
	const namespace = "crossplane-system"
	if err := n.kubectl(ctx, "", "create", "namespace", namespace); err != nil {
		return err
	}
	if err := n.kubectl(ctx, "", "--namespace", namespace, "create", "configmap", "registry-ca", "--from-file", n.pki.Path(machine.CAFile)); err != nil {
		return err
	}
	_, err := n.command("helm", "install", "crossplane", filepath.Join(n.tools.Crossplane.Dir, "cluster", "charts", "crossplane"),
		"--namespace", namespace, "--wait", "--set", "image.tag="+n.tools.Crossplane.Version, "--set", "args={--enable-operations}",
		"--set", "registryCaBundleConfig.name=registry-ca,registryCaBundleConfig.key="+machine.CAFile).Output(ctx)
	return err
}
