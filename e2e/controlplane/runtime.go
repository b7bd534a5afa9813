package controlplane

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"

	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/xpkg"
)

// A functionRuntime stands in for the Deployment that Crossplane would make. It runs the binary of the active
// revision of FunctionName as a process, whoever has installed it.
type functionRuntime struct {
	*ControlPlane
	server, metrics port

	switching sync.Mutex
	running   string // The name of a revision.
}

func (cp *ControlPlane) runFunctionRuntime(ctx context.Context) error {
	ports, err := freePorts(ctx, 2)
	if err != nil {
		return err
	}
	r := &functionRuntime{ControlPlane: cp, server: ports[0], metrics: ports[1]}
	cp.FunctionMetricsAddress = r.metrics.address()
	return cp.RunControllers(ctx, "function-runtime", func(mgr manager.Manager) error {
		if err := pkgv1.AddToScheme(mgr.GetScheme()); err != nil {
			return err
		}
		return builder.ControllerManagedBy(mgr).For(&pkgv1.FunctionRevision{}).Complete(reconcile.AsReconciler(mgr.GetClient(), r))
	})
}

func (r *functionRuntime) Reconcile(ctx context.Context, revision *pkgv1.FunctionRevision) (done reconcile.Result, _ error) {
	ours := revision.Labels[pkgv1.LabelParentPackage] == FunctionName && strings.HasPrefix(revision.Spec.Package, r.Registry+"/")
	if !ours || revision.Spec.DesiredState != pkgv1.PackageRevisionActive {
		return done, nil
	}
	r.switching.Lock()
	defer r.switching.Unlock()
	if r.running != revision.Name {
		if err := r.run(ctx, revision); err != nil {
			return done, err
		}
		r.running = revision.Name
	}
	return done, r.reportRuntime(ctx, revision, r.server.address())
}

func (r *functionRuntime) run(ctx context.Context, revision *pkgv1.FunctionRevision) error {
	if r.Function != nil {
		r.Function.Kill()
	}
	binary := filepath.Join(r.Dir, "function")
	if err := xpkg.PullBinary(ctx, revision.Spec.Package, binary); err != nil {
		return err
	}
	args := []string{"--address=" + r.server.address(), "--metrics-address=" + r.metrics.address(), "--tls-server-certs-dir=" + r.pki.Dir}
	if r.options.Debug {
		args = append(args, "--debug")
	}
	r.Function = &machine.Process{
		Name: "function", Path: binary, Args: append(args, r.options.FunctionArgs...), Env: r.options.FunctionEnv,
		Ready: func(ctx context.Context) error { return errors.Join(r.server.accepts(ctx), r.metrics.accepts(ctx)) },
	}
	return r.Serve(ctx, r.Function)
}

// reportRuntime tells Crossplane where a revision's function listens.
func (cp *ControlPlane) reportRuntime(ctx context.Context, revision *pkgv1.FunctionRevision, endpoint string) error {
	if revision.Status.Endpoint == endpoint && isTrue(revision.GetCondition(pkgv1.TypeRuntimeHealthy)) == nil {
		return nil
	}
	name := revision.Labels[pkgv1.LabelParentPackage] + "-tls-server"
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: CrossplaneNamespace, Name: name}, Data: cp.pki.Files}
	if err := client.IgnoreAlreadyExists(cp.Client.Create(ctx, secret)); err != nil {
		return err
	}
	revision.Status.Endpoint, revision.Status.TLSServerSecretName = endpoint, &name
	revision.SetConditions(pkgv1.RuntimeHealthy())
	return cp.Client.Status().Update(ctx, revision)
}
