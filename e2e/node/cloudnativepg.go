//go:build linux

package node

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
)

const (
	cloudNativePGVersion = "1.31.0"
	operatorModule       = "github.com/cloudnative-pg/cloudnative-pg"
	pluginModule         = "github.com/cloudnative-pg/plugin-barman-cloud"
	snapshotModule       = "github.com/kubernetes-csi/external-snapshotter/client/v8"
	operatorNamespace    = "cnpg-system"
	// pluginService is the name that the operator expects in the plugin's certificate.
	pluginService = "barman-cloud"
)

// What buildCloudNativePG leaves in its directory.
const (
	operatorProgram   = "operator"
	pluginProgram     = "plugin"
	operatorManifest  = "operator.yaml"
	pluginManifest    = "plugin.yaml"
	snapshotManifests = "snapshots"
)

func buildCloudNativePG(ctx context.Context, s *machine.Supervisor) (string, error) {
	tool := filepath.Join(checkout.Root(), "e2e", "tools", "cnpg")
	_, key, err := machine.ReadToolModule(tool, recipe)
	if err != nil {
		return "", err
	}
	return s.Cached(ctx, "cloudnative-pg-"+key, func(dir string) error {
		s.Say("Building CloudNativePG and its Barman plugin (first run only; this takes minutes)")
		if err := errors.Join(
			s.BuildUnoptimized(ctx, tool, "build-cloudnative-pg", operatorModule+"/cmd/manager", filepath.Join(dir, operatorProgram),
				"-X "+operatorModule+"/pkg/versions.buildVersion="+cloudNativePGVersion),
			s.BuildUnoptimized(ctx, tool, "build-barman-plugin", pluginModule+"/cmd/manager", filepath.Join(dir, pluginProgram)),
		); err != nil {
			return err
		}
		for _, manifest := range []struct{ module, source, target string }{
			{operatorModule, "releases/cnpg-" + cloudNativePGVersion + ".yaml", operatorManifest},
			{pluginModule, "manifest.yaml", pluginManifest},
			{snapshotModule, "config/crd", snapshotManifests},
		} {
			module, err := s.ModuleDir(ctx, tool, "locate-module", manifest.module)
			if err != nil {
				return err
			}
			if err := s.Run(ctx, "copy-files", machine.Command{Path: "cp",
				Args: []string{"--recursive", "--no-preserve=mode", filepath.Join(module, manifest.source), filepath.Join(dir, manifest.target)}}); err != nil {
				return err
			}
		}
		return nil
	})
}

// installCloudNativePG applies the manifests of the operator and the plugin. The kind VolumeSnapshot must exist by now.
func (n *node) installCloudNativePG(ctx context.Context) error {
	operator, errOperator := machine.ReadFile(n.tools.CloudNativePG, operatorManifest)
	plugin, errPlugin := machine.ReadFile(n.tools.CloudNativePG, pluginManifest)
	if err := errors.Join(errOperator, errPlugin); err != nil {
		return err
	}
	// A build without optimization needs more than the manifest's limits.
	const limits = "limits:\n            cpu: %s\n            memory: %s"
	documents := append([]string{strings.Replace(string(operator), fmt.Sprintf(limits, "100m", "200Mi"), fmt.Sprintf(limits, "1", "500Mi"), 1)},
		slices.DeleteFunc(strings.Split(string(plugin), "\n---\n"), func(d string) bool { return strings.Contains(d, "apiVersion: cert-manager.io/") })...)
	// The node's own certificate takes the place of cert-manager's. Each side trusts what is in the other's tls.crt.
	for _, side := range []string{"client", "server"} {
		documents = append(documents, fmt.Sprintf(
			"apiVersion: v1\nkind: Secret\ntype: kubernetes.io/tls\nmetadata: {namespace: %s, name: %s-%s-tls}\nstringData: {tls.crt: %q, tls.key: %q}",
			operatorNamespace, pluginService, side, slices.Concat(n.pki.Files[machine.CertFile], n.pki.Files[machine.CAFile]), n.pki.Files[machine.KeyFile]))
	}
	if err := n.kubectl(ctx, strings.Join(documents, "\n---\n"), "apply", "--server-side", "--filename=-"); err != nil {
		return err
	}
	return n.kubectl(ctx, "", "--namespace", operatorNamespace, "wait", "deployments", "--all", "--for=condition=Available", "--timeout=5m")
}
