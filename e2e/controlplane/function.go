package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"time"

	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/internal/dev/xpkg"
)

// FunctionName is the name of the Function that Start installs.
const FunctionName = "function-maintenance"

const inProcessMeta = `apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata: {name: %q}
spec: {capabilities: [composition, operation]}
`

type builtFunction struct {
	pkg    v1.ImageIndex
	binary string // Extracted from pkg.
}

func (cp *ControlPlane) buildFunction(ctx context.Context, root string) (f builtFunction, err error) {
	cp.progress("Building the function's package")
	source := xpkg.Source{Root: root, Variants: xpkg.Host(cp.options.FunctionBinary), LDFlags: "-s -w", Env: []string{CompilerGC}}
	if f.pkg, err = source.Build(ctx); err != nil {
		return f, err
	}
	dir, err := cp.scratchDir(cp.dir)
	if err != nil {
		return f, err
	}
	f.binary = filepath.Join(dir, "function")
	return f, xpkg.ExtractBinary(f.pkg, xpkg.MetadataArch, f.binary)
}

// PublishFunction packages a checkout, pushes it under a tag, and runs its function in place of any other.
// It returns the package's name. Whoever puts that into a Function then calls AwaitFunction.
func (cp *ControlPlane) PublishFunction(ctx context.Context, root, tag string) (string, error) {
	f, err := cp.buildFunction(ctx, root)
	if err != nil {
		return "", err
	}
	if cp.Function != nil {
		cp.Function.Kill()
	}
	if err := cp.runFunction(ctx, f); err != nil {
		return "", err
	}
	return cp.push(ctx, FunctionName, tag, f.pkg)
}

// AwaitFunction waits until Crossplane calls the process of PublishFunction for its package.
func (cp *ControlPlane) AwaitFunction(ctx context.Context, pkg string) error {
	return cp.awaitFunction(ctx, FunctionName, pkg, cp.functionAddress)
}

func (cp *ControlPlane) runFunction(ctx context.Context, f builtFunction) error {
	cp.progress("Installing the function")
	ports, err := freePorts(ctx, 2)
	if err != nil {
		return err
	}
	server, metrics := ports[0], ports[1]
	cp.functionAddress, cp.FunctionMetricsAddress = server.address(), metrics.address()
	args := []string{"--address=" + server.address(), "--metrics-address=" + metrics.address(), "--tls-server-certs-dir=" + cp.pki.dir}
	if cp.options.Debug {
		args = append(args, "--debug")
	}
	cp.Function = &Process{
		name: "function", path: f.binary, args: append(args, cp.options.FunctionArgs...), env: cp.options.FunctionEnv,
		ready: func(ctx context.Context) error { return errors.Join(server.accepts(ctx), metrics.accepts(ctx)) },
	}
	return cp.serve(ctx, cp.Function)
}

// InstallFunction serves a function from this process over mTLS until Stop, and installs a package for it that
// is good for both Compositions and Operations.
func (cp *ControlPlane) InstallFunction(ctx context.Context, function string, runner fnv1.FunctionRunnerServiceServer) error {
	pkg, err := xpkg.Build(xpkg.Options{Meta: fmt.Appendf(nil, inProcessMeta, function), Binaries: map[string]string{xpkg.MetadataArch: os.DevNull}})
	if err != nil {
		return err
	}
	config, err := cp.pki.mutualTLS()
	if err != nil {
		return fmt.Errorf("cannot load certificates: %w", err)
	}
	listener, err := listen(ctx, 0)
	if err != nil {
		return fmt.Errorf("cannot serve %s: %w", function, err)
	}
	server := grpc.NewServer(grpc.Creds(credentials.NewTLS(config)), grpc.MaxRecvMsgSize(256<<20))
	fnv1.RegisterFunctionRunnerServiceServer(server, runner)
	go func() { _ = server.Serve(listener) }() // It returns when stopped.
	cp.onStop(func() error { server.Stop(); return nil })
	return cp.install(ctx, function, pkg, listener.Addr().String())
}

func (cp *ControlPlane) startRegistry(ctx context.Context) error {
	listener, err := listen(ctx, 0)
	if err != nil {
		return fmt.Errorf("cannot start the registry: %w", err)
	}
	quiet := log.New(io.Discard, "", 0)
	server := &http.Server{Handler: registry.New(registry.Logger(quiet)), ErrorLog: quiet, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // It returns when closed.
	cp.onStop(server.Close)
	cp.registry = listener.Addr().String()
	return nil
}

// install hands a package to Crossplane's package manager, and says that its function runs at endpoint.
func (cp *ControlPlane) install(ctx context.Context, function string, pkg v1.ImageIndex, endpoint string) error {
	pushed, err := cp.push(ctx, function, "v0.0.0", pkg)
	if err != nil {
		return err
	}
	fn := &pkgv1.Function{ObjectMeta: metav1.ObjectMeta{Name: function}}
	fn.Spec.Package = pushed
	if err := cp.Client.Create(ctx, fn); err != nil {
		return fmt.Errorf("cannot install %s: %w", function, err)
	}
	return cp.awaitFunction(ctx, function, pushed, endpoint)
}

func (cp *ControlPlane) push(ctx context.Context, function, version string, pkg v1.ImageIndex) (string, error) {
	tag, err := name.NewTag(cp.registry+"/e2e/"+function+":"+version, name.Insecure)
	if err == nil {
		err = remote.WriteIndex(tag, pkg, remote.WithContext(ctx))
	}
	if err != nil {
		return "", fmt.Errorf("cannot push the package of %s: %w", function, err)
	}
	return tag.String(), nil
}

func (cp *ControlPlane) awaitFunction(ctx context.Context, function, pkg, endpoint string) error {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: CrossplaneNamespace, Name: function + "-tls-server"}, Data: cp.pki.files}
	if err := client.IgnoreAlreadyExists(cp.Client.Create(ctx, secret)); err != nil {
		return fmt.Errorf("cannot install %s: %w", function, err)
	}
	return cp.Await(ctx, "Function "+function, func(ctx context.Context) error {
		fn := &pkgv1.Function{}
		if err := cp.Client.Get(ctx, client.ObjectKey{Name: function}, fn); err != nil {
			return err
		}
		if fn.Status.CurrentRevision == "" || fn.Status.CurrentIdentifier != pkg {
			return fmt.Errorf("it has no revision of %s: %v", pkg, fn.Status.Conditions)
		}
		return cp.reportRuntime(ctx, fn.Status.CurrentRevision, endpoint, secret.Name)
	})
}

// reportRuntime fills in what Crossplane's Deployment runtime would, and returns nil once the revision is healthy.
func (cp *ControlPlane) reportRuntime(ctx context.Context, revision, endpoint, secret string) error {
	rev := &pkgv1.FunctionRevision{}
	if err := cp.Client.Get(ctx, client.ObjectKey{Name: revision}, rev); err != nil {
		return err
	}
	if rev.Status.Endpoint != endpoint {
		rev.Status.Endpoint, rev.Status.TLSServerSecretName = endpoint, &secret
		rev.SetConditions(pkgv1.RuntimeHealthy())
		if err := cp.Client.Status().Update(ctx, rev); err != nil {
			return err
		}
	}
	return isTrue(rev.GetCondition(pkgv1.TypeRevisionHealthy))
}
