package controlplane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	"github.com/go-logr/logr"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

func (cp *ControlPlane) startKubernetes(ctx context.Context, b kubernetesBinaries) error {
	cp.progress("Starting etcd and kube-apiserver")
	cp.Kubectl, cp.HasControllerManager = b.kubectl, b.controllerManager != ""
	ports, err := freePorts(ctx, 3)
	if err != nil {
		return err
	}
	etcd, peer, api := ports[0], ports[1], ports[2]
	if err := cp.startEtcd(ctx, b.etcd, etcd, peer); err != nil {
		return err
	}
	if err := cp.createUsers(api); err != nil {
		return fmt.Errorf("cannot create users: %w", err)
	}
	if err := cp.startAPIServer(ctx, b.apiServer, etcd, api); err != nil {
		return err
	}
	if !cp.HasControllerManager {
		cp.progress("No kube-controller-manager: nothing is garbage collected")
		return cp.RunControllers(ctx, "role-binder", bindAggregatedRoles)
	}
	return cp.startControllerManagers(ctx, b.controllerManager)
}

func (cp *ControlPlane) startEtcd(ctx context.Context, path string, clients, peers port) error {
	data, err := cp.scratchDir(fastTempDir())
	if err != nil {
		return err
	}
	clientURL, peerURL := "http://"+clients.address(), "http://"+peers.address()
	return cp.serve(ctx, &Process{name: "etcd", path: path, ready: clients.accepts,
		env: []string{"ETCD_UNSUPPORTED_ARCH=" + runtime.GOARCH}, // etcd 3.4 refuses arm64 without it.
		args: []string{
			"--data-dir=" + filepath.Join(data, "etcd"),
			"--listen-client-urls=" + clientURL, "--advertise-client-urls=" + clientURL,
			"--listen-peer-urls=" + peerURL, "--initial-advertise-peer-urls=" + peerURL, "--initial-cluster=default=" + peerURL,
			"--quota-backend-bytes=8589934592",
			"--snapshot-count=10000", // Bounds the log that is kept in memory.
			"--logger=zap", "--log-level=warn",
		}})
}

// createUsers writes the API server's token file and a kubeconfig for each user, and connects as the admin.
func (cp *ControlPlane) createUsers(api port) (err error) {
	admin, crossplane := rand.Text(), rand.Text()
	tokens := fmt.Appendf(nil, "%s,admin,admin,system:masters\n%s,%s,crossplane,\"system:serviceaccounts,system:serviceaccounts:%s\"\n",
		admin, crossplane, CrossplaneUser, CrossplaneNamespace)
	cp.Kubeconfig = filepath.Join(cp.dir, "kubeconfig")
	if err := errors.Join(
		os.WriteFile(cp.pki.path("tokens.csv"), tokens, 0o600),
		cp.writeKubeconfig(cp.Kubeconfig, api, admin),
		cp.writeKubeconfig(cp.crossplaneKubeconfig(), api, crossplane),
	); err != nil {
		return err
	}
	if cp.Config, err = clientcmd.BuildConfigFromFlags("", cp.Kubeconfig); err != nil {
		return err
	}
	cp.Config.QPS, cp.Config.WarningHandler = -1, rest.NoWarnings{}

	scheme := kruntime.NewScheme()
	types := kruntime.NewSchemeBuilder(clientgoscheme.AddToScheme, extv1.AddToScheme, pkgv1.AddToScheme, xpextv1.AddToScheme, opsv1alpha1.AddToScheme)
	if err := types.AddToScheme(scheme); err != nil {
		return err
	}
	// Without a logger controller-runtime prints a stack trace. One that the caller has set stays.
	ctrllog.SetLogger(logr.New(ctrllog.NullLogSink{}))
	cp.Client, err = client.New(cp.Config, client.Options{Scheme: scheme})
	return err
}

func (cp *ControlPlane) writeKubeconfig(path string, api port, token string) error {
	const name = "function-maintenance"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "https://" + api.address(), CertificateAuthorityData: cp.pki.files[caFile]}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}

func (cp *ControlPlane) startAPIServer(ctx context.Context, path string, etcd, api port) error {
	server, err := discovery.NewDiscoveryClientForConfig(cp.Config)
	if err != nil {
		return fmt.Errorf("cannot create a discovery client: %w", err)
	}
	cp.APIServer = &Process{name: "apiserver", path: path, env: cp.options.APIServerEnv,
		ready: func(ctx context.Context) error { return server.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error() },
		args: []string{
			"--etcd-servers=http://" + etcd.address(),
			"--bind-address=" + loopback, "--advertise-address=" + loopback, "--secure-port=" + api.String(),
			"--endpoint-reconciler-type=none", // Endpoints cannot be on loopback.
			"--tls-cert-file=" + cp.pki.path(certFile), "--tls-private-key-file=" + cp.pki.path(keyFile),
			"--token-auth-file=" + cp.pki.path("tokens.csv"), "--authorization-mode=RBAC",
			"--service-account-issuer=https://" + api.address(),
			"--service-account-key-file=" + cp.pki.path(keyFile), "--service-account-signing-key-file=" + cp.pki.path(keyFile),
			"--service-cluster-ip-range=10.0.0.0/24",
			"--disable-admission-plugins=ServiceAccount", // No controller creates the default accounts.
			"--enable-priority-and-fairness=false", "--max-requests-inflight=2000", "--max-mutating-requests-inflight=1000",
			"--etcd-compaction-interval=1m",
		}}
	return cp.serve(ctx, cp.APIServer)
}

// startControllerManagers runs two, so that one can be restarted: the garbage collector and the quota
// controller look for new kinds only when they start and every 30 seconds.
func (cp *ControlPlane) startControllerManagers(ctx context.Context, path string) error {
	manager := func(name, controllers string) *Process {
		return &Process{name: name, path: path, args: []string{
			"--kubeconfig=" + cp.Kubeconfig, "--controllers=" + controllers,
			"--secure-port=0", "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=1000",
		}}
	}
	collector := manager("garbage-collector", "garbagecollector,resourcequota,ttl-after-finished")
	if err := errors.Join(cp.serve(ctx, manager("controller-manager", "namespace,clusterrole-aggregation")), cp.serve(ctx, collector)); err != nil {
		return err
	}
	cp.resync = time.AfterFunc(time.Hour, func() { _ = collector.respawn() }) // It started before, so only Stop makes this fail.
	cp.onStop(func() error { cp.resync.Stop(); return nil })
	return nil
}

// noticeKind has the garbage collector restarted once new kinds stop arriving.
func (cp *ControlPlane) noticeKind(name string) {
	cp.mu.Lock()
	defer cp.mu.Unlock()
	if cp.resync != nil && !cp.kinds[name] {
		cp.kinds[name] = true
		cp.resync.Reset(time.Second)
	}
}
