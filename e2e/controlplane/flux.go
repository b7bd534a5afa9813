package controlplane

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing/fstest"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

const (
	// FluxNamespace holds Flux's service account, and the sources and Kustomizations of the tests.
	FluxNamespace = "flux-system"

	// fluxController names the binary, its service account and its log.
	fluxController = "kustomize-controller"
)

// Flux is the real kustomize-controller, with a stand-in for source-controller that serves commits from a directory.
type Flux struct {
	cp        *ControlPlane
	artifacts string
	server    *httptest.Server
}

// StartFlux runs kustomize-controller until Stop. It acts as its own service account, as in a real cluster:
// admission policies often exempt the admin's group.
func (cp *ControlPlane) StartFlux(ctx context.Context) (*Flux, error) {
	dir, err := cp.buildFlux(ctx)
	if err != nil {
		return nil, err
	}
	cp.Say("Starting kustomize-controller")
	kubeconfig := cp.pki.Path("flux.kubeconfig")
	if err := cp.installFlux(ctx, dir, kubeconfig); err != nil {
		return nil, fmt.Errorf("cannot install Flux: %w", err)
	}
	f := &Flux{cp: cp, artifacts: filepath.Join(cp.Dir, "artifacts")}
	if err := os.Mkdir(f.artifacts, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create a directory for commits: %w", err)
	}
	f.server = httptest.NewServer(http.FileServer(http.Dir(f.artifacts)))
	cp.OnStop(func() error { f.server.Close(); return nil })

	ports, err := freePorts(ctx, 2)
	if err != nil {
		return nil, err
	}
	metrics, health := ports[0], ports[1]
	return f, cp.Serve(ctx, &machine.Process{
		Name: fluxController, Path: filepath.Join(dir, fluxController), Ready: metrics.accepts,
		Env:  []string{"KUBECONFIG=" + kubeconfig, "RUNTIME_NAMESPACE=" + FluxNamespace},
		Args: []string{"--metrics-addr=" + metrics.address(), "--health-addr=" + health.address(), "--no-remote-bases", "--log-encoding=console"},
	})
}

const fluxAccount = `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: %[1]s, name: %[2]s}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[2]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, namespace: %[1]s, name: %[2]s}]
`

// sourceCRD accepts anything. It has no status subresource, so that one apply publishes a commit.
const sourceCRD = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.source.toolkit.fluxcd.io}
spec:
  group: source.toolkit.fluxcd.io
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

func (cp *ControlPlane) installFlux(ctx context.Context, dir, kubeconfig string) error {
	crd, err := machine.ReadFile(dir, "crds", "kustomize.toolkit.fluxcd.io_kustomizations.yaml")
	if err != nil {
		return err
	}
	stream := fmt.Appendf(append(crd, "\n---"...), fluxAccount, FluxNamespace, fluxController)
	for kind, plural := range map[string]string{
		"GitRepository": "gitrepositories", "OCIRepository": "ocirepositories", "Bucket": "buckets", "ExternalArtifact": "externalartifacts",
	} {
		stream = fmt.Appendf(stream, sourceCRD, kind, plural)
	}
	if err := cp.Apply(ctx, stream); err != nil {
		return err
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: FluxNamespace, Name: fluxController}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * 60 * 60))}}
	if err := cp.Client.SubResource("token").Create(ctx, account, request); err != nil {
		return err
	}
	config, err := clientcmd.LoadFromFile(cp.Kubeconfig)
	if err != nil {
		return err
	}
	for _, user := range config.AuthInfos {
		user.Token = request.Status.Token
	}
	return clientcmd.WriteToFile(*config, kubeconfig)
}

const gitRepository = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {namespace: %[1]s, name: %[2]s}
status:
  artifact: {path: %[3]s.tar.gz, url: "%[4]s/%[3]s.tar.gz", revision: "main@sha1:%.40[3]s", digest: "sha256:%[3]s", lastUpdateTime: %[5]q}
`

// Commit makes some files, by their paths, the whole content of a GitRepository. Flux syncs a new commit by itself.
func (f *Flux) Commit(ctx context.Context, repository string, files map[string]string) error {
	tree := fstest.MapFS{}
	for path, content := range files {
		tree[path] = &fstest.MapFile{Data: []byte(content), Mode: 0o644}
	}
	var archive bytes.Buffer
	compressor := gzip.NewWriter(&archive)
	packer := tar.NewWriter(compressor)
	if err := errors.Join(packer.AddFS(tree), packer.Close(), compressor.Close()); err != nil {
		return fmt.Errorf("cannot pack a commit: %w", err)
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(archive.Bytes()))
	if err := os.WriteFile(filepath.Join(f.artifacts, digest+".tar.gz"), archive.Bytes(), 0o600); err != nil {
		return fmt.Errorf("cannot store a commit: %w", err)
	}
	return f.cp.Apply(ctx, fmt.Appendf(nil, gitRepository, FluxNamespace, repository, digest, f.server.URL, time.Now().UTC().Format(time.RFC3339)))
}

// Sync has a Kustomization reconciled, and returns its condition Ready from the end of that.
func (f *Flux) Sync(ctx context.Context, kustomization string) (ready metav1.Condition, _ error) {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion("kustomize.toolkit.fluxcd.io/v1")
	object.SetKind("Kustomization")
	object.SetNamespace(FluxNamespace)
	object.SetName(kustomization)
	request := rand.Text()
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": %q}}}`, request)
	if err := f.cp.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch)); err != nil {
		return ready, fmt.Errorf("cannot ask for a sync: %w", err)
	}
	err := f.cp.Await(ctx, "a sync of "+kustomization, func(ctx context.Context) error {
		if err := f.cp.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		var read struct {
			Status struct {
				LastHandledReconcileAt string             `json:"lastHandledReconcileAt"`
				Conditions             []metav1.Condition `json:"conditions"`
			} `json:"status"`
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &read); err != nil {
			return err
		}
		c := meta.FindStatusCondition(read.Status.Conditions, "Ready")
		if read.Status.LastHandledReconcileAt != request || c == nil || c.Status == metav1.ConditionUnknown {
			return fmt.Errorf("it has not finished: %v\n%s", read.Status.Conditions, machine.Tail(f.cp.LogPath(fluxController)))
		}
		ready = *c
		return nil
	})
	return ready, err
}
