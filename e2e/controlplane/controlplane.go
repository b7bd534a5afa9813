// Package controlplane runs a real Crossplane control plane as local processes, without Docker: etcd,
// kube-apiserver, a few of kube-controller-manager's controllers, Crossplane, a registry and the function.
//
// Everything listens on loopback only. Crossplane's metrics and health ports cannot be told to, so it is
// built from a temporary copy of its module in which those two addresses, and nothing else, are changed.
// Its RBAC manager has the same fault and is not run: whoever installs an XRD grants Crossplane access to it
// with a ClusterRole that carries AggregateLabel. Crossplane has no other rights than those and its chart's.
package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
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
	// Uninstalled leaves out the product: its CRDs, its Function and the function's process. See PublishFunction.
	Uninstalled bool
}

// A ControlPlane is a running cluster with Crossplane and the function installed.
type ControlPlane struct {
	// Config and Client act as a cluster admin, without a rate limit. Client knows the built-in types, CRDs,
	// and Crossplane's pkg/v1, apiextensions/v1 and ops/v1alpha1; add others to its Scheme.
	Config *rest.Config
	Client client.Client
	// Kubeconfig is the path of the admin's kubeconfig.
	Kubeconfig string
	// Kubectl is the path of kubectl, or empty if there is none.
	Kubectl string
	// LogDir holds a log file per process.
	LogDir string
	// FunctionMetricsAddress is the host and port of the function's metrics endpoint.
	FunctionMetricsAddress string
	// HasControllerManager is false where there is no kube-controller-manager. Then nothing is garbage
	// collected, namespaces never finish terminating and quotas are not counted.
	HasControllerManager bool
	// The processes that fault tests interfere with.
	APIServer, Crossplane, Function *Process

	options  Options
	began    time.Time
	dir      string
	pki      *pki
	registry string
	// functionAddress is where the function's process listens.
	functionAddress string

	progressMu sync.Mutex
	stopOnce   sync.Once

	mu        sync.Mutex
	processes []*Process
	cleanups  []func() error
	kinds     map[string]bool // CRDs and XRDs that Apply has seen.
	resync    *time.Timer     // Makes the garbage collector look for new kinds.
}

// Start returns a control plane that is ready for Operations. The context bounds only the start: the control
// plane runs until Stop, or until this process ends. A failed start leaves nothing running.
func Start(ctx context.Context, o Options) (*ControlPlane, error) {
	cp := &ControlPlane{options: o, began: time.Now(), kinds: map[string]bool{}}
	if err := cp.start(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the control plane: %w", err), cp.Stop())
	}
	cp.progress("Control plane ready")
	return cp, nil
}

func (cp *ControlPlane) start(ctx context.Context) (err error) {
	if cp.dir, err = cp.scratchDir(os.TempDir()); err != nil {
		return err
	}
	if cp.LogDir = cp.options.LogDir; cp.LogDir == "" {
		cp.LogDir = filepath.Join(cp.dir, "logs")
	}
	if err := os.MkdirAll(cp.LogDir, 0o750); err != nil {
		return fmt.Errorf("cannot create the log directory: %w", err)
	}
	if cp.pki, err = newPKI(filepath.Join(cp.dir, "pki")); err != nil {
		return fmt.Errorf("cannot create certificates: %w", err)
	}
	if err := cp.startRegistry(ctx); err != nil {
		return err
	}

	if cp.options.Uninstalled {
		return cp.startCluster(ctx)
	}
	var function builtFunction
	g, gctx := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		function, err = cp.buildFunction(gctx, Root())
		return err
	})
	g.Go(func() error { return cp.startCluster(gctx) })
	if err := g.Wait(); err != nil {
		return err
	}
	if err := cp.runFunction(ctx, function); err != nil {
		return err
	}
	return cp.install(ctx, FunctionName, function.pkg, cp.functionAddress)
}

func (cp *ControlPlane) startCluster(ctx context.Context) error {
	binaries, err := cp.findKubernetes(ctx)
	if err != nil {
		return err
	}
	crossplane, err := cp.buildCrossplane(ctx)
	if err != nil {
		return err
	}
	if err := cp.startKubernetes(ctx, binaries); err != nil {
		return err
	}
	if !cp.options.Uninstalled {
		if err := cp.applyFiles(ctx, "operations/install/crds/*.yaml"); err != nil {
			return err
		}
	}
	return cp.startCrossplane(ctx, crossplane)
}

// Stop ends everything that the control plane runs and removes its data. It may be called more than once.
func (cp *ControlPlane) Stop() (err error) {
	cp.stopOnce.Do(func() {
		cp.mu.Lock()
		cleanups := slices.Clone(cp.cleanups)
		cp.mu.Unlock()
		for _, cleanup := range slices.Backward(cleanups) {
			err = errors.Join(err, cleanup())
		}
	})
	return err
}

func (cp *ControlPlane) onStop(cleanup func() error) {
	cp.mu.Lock()
	defer cp.mu.Unlock()
	cp.cleanups = append(cp.cleanups, cleanup)
}

// Err reports the processes that have exited without being killed, with the ends of their logs.
func (cp *ControlPlane) Err() (err error) {
	cp.mu.Lock()
	processes := slices.Clone(cp.processes)
	cp.mu.Unlock()
	for _, p := range processes {
		err = errors.Join(err, p.crash())
	}
	return err
}

// LogTails returns the ends of the logs of Crossplane and the function, for a failure report.
func (cp *ControlPlane) LogTails() string {
	var b strings.Builder
	for _, log := range []string{"crossplane.log", "function.log"} {
		b.WriteString(tail(filepath.Join(cp.LogDir, log)))
	}
	return b.String()
}

// Await calls check until it returns nil. It gives up after two minutes, or as soon as a process crashes.
func (cp *ControlPlane) Await(ctx context.Context, what string, check func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	var last error
	for {
		err := check(limited)
		if err == nil {
			return nil
		}
		if last == nil || limited.Err() == nil {
			last = err // A call that the deadline cut short says less than the one before it.
		}
		if err := cp.Err(); err != nil {
			return fmt.Errorf("cannot wait for %s: %w", what, err)
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-limited.Done():
			if errors.Is(ctx.Err(), context.Canceled) {
				return fmt.Errorf("cannot wait for %s: %w", what, ctx.Err())
			}
			return fmt.Errorf("cannot wait any longer for %s: %w\n%s", what, last, cp.LogTails())
		}
	}
}

func (cp *ControlPlane) progress(format string, args ...any) {
	if cp.options.Progress == nil {
		return
	}
	cp.progressMu.Lock()
	defer cp.progressMu.Unlock()
	_, _ = fmt.Fprintf(cp.options.Progress, "[%5.1fs] %s\n", time.Since(cp.began).Seconds(), fmt.Sprintf(format, args...))
}

// Root returns the root of the repository.
func Root() string {
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) {
		return filepath.Join(filepath.Dir(file), "..", "..")
	}
	// Built with -trimpath, so the working directory is the only clue.
	dir, _ := os.Getwd()
	for !exists(filepath.Join(dir, "crossplane.yaml")) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}
