// Package controlplane runs a real Crossplane control plane as local processes, without Docker: etcd,
// kube-apiserver, a few of kube-controller-manager's controllers, Crossplane, a registry and the function.
//
// Everything listens on loopback only. Crossplane's metrics and health ports cannot be told to, so it is
// built from a temporary copy of its module in which those two addresses, and nothing else, are changed.
// Its RBAC manager has the same fault and is not run: whoever installs an XRD grants Crossplane access to it
// with a ClusterRole that carries AggregateLabel. Crossplane has no other rights than those and its chart's.
//
// The function is installed through Crossplane's package manager. A stand-in for its Deployment runs the binary of the active
// revision, if that package is in the control plane's own registry. So on Linux, make push and helm install work here too.
//
// The Kubernetes binaries come from KUBEBUILDER_ASSETS or the PATH, or else from micromamba or conda, or else from setup-envtest,
// which has no garbage collector. Prometheus and promtool come from the PATH or from Debian, or else Prometheus alone from conda-forge.
// Alertmanager is Debian's, and not that of the example's image. Public functions are built from source, with their metrics turned off.
package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
)

// Options configure a control plane. The zero value is ready to use.
type Options struct {
	// Progress receives a line for each step of the start.
	Progress io.Writer
	// LogDir receives a log file per process, and is kept. Unset, the logs are removed by Stop.
	LogDir string
	// Debug turns on the debug logs of Crossplane and the function.
	Debug bool
	// FunctionBinary is packaged in place of a build of ./cmd/function.
	FunctionBinary string
	// FunctionArgs and FunctionEnv are added to the function's flags and environment.
	FunctionArgs, FunctionEnv []string
	// APIServerEnv is added to the API server's environment.
	APIServerEnv []string
	// Uninstalled leaves out the product: its CRDs, its Function and its check of calendars.
	// A package in Registry runs once someone installs it.
	Uninstalled bool
}

// A ControlPlane is a running cluster with Crossplane and the function installed.
type ControlPlane struct {
	*machine.Supervisor
	// Config and Client act as a cluster admin, as machine.Connect makes them.
	Config *rest.Config
	Client client.WithWatch
	// Kubeconfig is the path of the admin's kubeconfig.
	Kubeconfig string
	// AuditLog is the path of the log of the requests from machine.AuditedNamespace.
	AuditLog string
	// Kubectl is the path of kubectl, or empty if there is none.
	Kubectl string
	// FunctionMetricsAddress is the host and port of the function's metrics endpoint.
	FunctionMetricsAddress string
	// HasControllerManager is false where there is no kube-controller-manager. Then nothing is garbage
	// collected, namespaces never finish terminating and quotas are not counted.
	HasControllerManager bool
	// The processes that fault tests interfere with.
	APIServer, Crossplane, Function *machine.Process

	// Registry is the host and port of a registry that takes any package.
	Registry string

	options Options
	pki     *machine.PKI

	mu     sync.Mutex
	kinds  map[string]bool // CRDs and XRDs that Apply has seen.
	resync *time.Timer     // Makes the garbage collector look for new kinds.
}

// Start returns a control plane that is ready for Operations. The context bounds only the start: the control
// plane runs until Stop, or until this process ends. A failed start leaves nothing running.
func Start(ctx context.Context, o Options) (*ControlPlane, error) {
	supervisor, err := machine.Supervise(o.Progress, o.LogDir)
	if err != nil {
		return nil, err
	}
	supervisor.TellingLogs = []string{crossplaneName, "function"}
	cp := &ControlPlane{Supervisor: supervisor, options: o, kinds: map[string]bool{}}
	if err := cp.start(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the control plane: %w", err), cp.Stop())
	}
	cp.Say("Control plane ready")
	return cp, nil
}

func (cp *ControlPlane) start(ctx context.Context) (err error) {
	if cp.pki, err = machine.NewPKI(filepath.Join(cp.Dir, "pki")); err != nil {
		return fmt.Errorf("cannot create certificates: %w", err)
	}
	if err := cp.startRegistry(ctx); err != nil {
		return err
	}

	if cp.options.Uninstalled {
		return cp.startCluster(ctx)
	}
	var pkg string
	g, gctx := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		pkg, err = cp.PublishFunction(gctx, checkout.Root(), "v0.0.0")
		return err
	})
	g.Go(func() error { return cp.startCluster(gctx) })
	if err := g.Wait(); err != nil {
		return err
	}
	if err := cp.createFunction(ctx, FunctionName, pkg); err != nil {
		return err
	}
	if err := cp.AwaitFunction(ctx, pkg); err != nil {
		return err
	}
	return cp.InstallCalendars(ctx)
}

func (cp *ControlPlane) startCluster(ctx context.Context) error {
	binaries, err := cp.findKubernetes(ctx)
	if err != nil {
		return err
	}
	crossplane, err := cp.BuildCrossplane(ctx, false)
	if err != nil {
		return err
	}
	if err := cp.startKubernetes(ctx, binaries); err != nil {
		return err
	}
	if !cp.options.Uninstalled {
		if err := cp.applyFiles(ctx, "operations/chart/install/crds/*.yaml"); err != nil {
			return err
		}
	}
	if err := cp.startCrossplane(ctx, crossplane); err != nil {
		return err
	}
	return cp.runFunctionRuntime(ctx)
}
