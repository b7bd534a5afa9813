package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

const (
	// CrossplaneNamespace is the namespace that Crossplane believes it runs in.
	CrossplaneNamespace = "crossplane-system"
	// CrossplaneUser is the user that Crossplane acts as.
	CrossplaneUser = "system:serviceaccount:" + CrossplaneNamespace + ":" + crossplaneName
	// AggregateLabel grants the rules of a ClusterRole to Crossplane, when set to "true".
	AggregateLabel = "rbac.crossplane.io/aggregate-to-crossplane"

	// crossplaneName names the ServiceAccount, its ClusterRole and their binding.
	crossplaneName = "crossplane"
	clientSecret   = "crossplane-tls-client"
)

func (cp *ControlPlane) crossplaneKubeconfig() string { return cp.pki.Path("crossplane.kubeconfig") }

func (cp *ControlPlane) startCrossplane(ctx context.Context, build machine.Crossplane) error {
	cp.Say("Starting Crossplane %s", build.Version)
	dir := build.Dir
	if err := cp.authorizeCrossplane(ctx, dir); err != nil {
		return fmt.Errorf("cannot set up Crossplane's account: %w", err)
	}
	binary, kubeconfig := filepath.Join(dir, "crossplane"), "KUBECONFIG="+cp.crossplaneKubeconfig()
	initialize := machine.Command{Path: binary, Args: []string{"core", "init", "--enable-webhooks=false"}, Env: cp.IsolatedEnv(
		kubeconfig, "CRDS_PATH="+filepath.Join(dir, "cluster", "crds"),
		"TLS_CA_SECRET_NAME=crossplane-root-ca", "TLS_CLIENT_SECRET_NAME="+clientSecret,
	)}
	// It uses its CRDs without waiting for them, so the first try can fail.
	if err := cp.Await(ctx, "Crossplane's initialization", func(ctx context.Context) error {
		return cp.Run(ctx, "crossplane-init", initialize)
	}); err != nil {
		return err
	}
	cp.noticeKind(crossplaneName)
	// As in a real installation, the Secret has the certificate with which Crossplane calls functions.
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: CrossplaneNamespace, Name: clientSecret}, Data: cp.pki.Files}
	if err := cp.Client.Update(ctx, secret); err != nil {
		return fmt.Errorf("cannot store Crossplane's client certificate: %w", err)
	}

	ports, err := freePorts(ctx, 2)
	if err != nil {
		return err
	}
	metrics, health, cache := ports[0], ports[1], filepath.Join(cp.Dir, "xpkg")
	if err := os.Mkdir(cache, 0o700); err != nil {
		return fmt.Errorf("cannot create the package cache: %w", err)
	}
	cp.Crossplane = &machine.Process{Name: crossplaneName, Path: binary, Env: []string{kubeconfig}, Ready: metrics.accepts, Args: []string{
		"core", "start", "--enable-operations", "--enable-webhooks=false", "--package-runtime=External",
		"--tls-client-certs-dir=" + cp.pki.Dir, "--xpkg-cache-dir=" + cache,
		"--metrics-port=" + metrics.String(), "--health-probe-port=" + health.String(),
	}}
	// Tests change composites far faster than the breaker allows for. Crossplane 2.1 has no flags for it.
	if !strings.HasPrefix(build.Version, "v2.1.") {
		cp.Crossplane.Args = append(cp.Crossplane.Args,
			"--circuit-breaker-burst=100000", "--circuit-breaker-refill-rate=1000", "--circuit-breaker-cooldown=1s")
	}
	if cp.options.Debug {
		cp.Crossplane.Args = append(cp.Crossplane.Args, "--debug")
	}
	return cp.Serve(ctx, cp.Crossplane)
}

func (cp *ControlPlane) authorizeCrossplane(ctx context.Context, dir string) error {
	template, err := machine.ReadFile(dir, "cluster", "charts", "crossplane", "templates", "clusterrole.yaml")
	if err != nil {
		return err
	}
	if err := errors.Join(
		cp.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: CrossplaneNamespace}}),
		cp.Client.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: CrossplaneNamespace, Name: crossplaneName}}),
		cp.Client.Create(ctx, crossplaneBinding(crossplaneName, crossplaneName)),
	); err != nil {
		return err
	}
	return cp.Apply(ctx, renderChartRoles(template))
}

// renderChartRoles resolves the chart's name, and drops the lines that add Helm's labels or test a value that
// is true by default. Any other template action is left in, and fails as YAML.
func renderChartRoles(template []byte) []byte {
	name := regexp.MustCompile(`{{ template "crossplane\.name" \. }}`)
	dropped := regexp.MustCompile(`(?m)^ *{{- (include "crossplane\.labels" .*|if \.Values\.rbacManager\.deploy|end) }}\n`)
	return dropped.ReplaceAll(name.ReplaceAll(template, []byte(crossplaneName)), nil)
}

func crossplaneBinding(name, role string) *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: CrossplaneNamespace, Name: crossplaneName}},
	}
}
