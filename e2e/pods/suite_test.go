// Package pods_test runs the product in real pods.
//
// The specs share one cluster, four at a time or as many as NODE_PROCS says. Each has a namespace that enforces Pod Security's
// restricted, and a client that writes all the time. The report says how long each client was refused.
//
// # Another cluster
//
// The specs have run only on the node of package node. They install and uninstall the product, so give them a cluster that you can
// throw away, and run go tool ginkgo --procs=4 ./e2e/pods. They need:
//
//   - KUBECONFIG: an admin's, with kubectl, helm, make and go on the PATH.
//   - TEST_REGISTRY and SSL_CERT_FILE: a registry that takes pushes without a login, and its CA. Crossplane and the nodes must trust it.
//   - In that registry: cloudnative-pg/postgresql, library/redis and alpine/kubectl, in the versions of e2e/node/images.go.
//     The nodes must use it as their mirror of ghcr.io and docker.io.
//   - TEST_S3: http://KEY:SECRET@HOST:PORT/BUCKET, which pods can reach.
//   - TEST_RELEASED: a checkout of the commit that hack/e2e.sh names.
//   - TEST_FUNCTIONS: a directory with the program function-patch-and-transform, as e2e/machine/functions.go builds it.
//   - TEST_AUDIT_LOG: the path of the API server's audit log, with the policy in e2e/machine/api.go.
//   - Crossplane in crossplane-system with Operations on, CloudNativePG and its Barman plugin.
//   - A default StorageClass, and a default VolumeSnapshotClass for it.
//   - A network in which the specs' own process resolves and reaches the cluster's Services.
package pods_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/apps"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

const crossplaneNamespace = "crossplane-system"

var (
	registry       = os.Getenv("TEST_REGISTRY")
	currentPackage = registry + "/platform/function-maintenance:v0.2.0"

	user = harness.NewUser(os.Getenv("KUBECONFIG"), "kubectl")
	kube client.WithWatch
)

func TestPods(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(10 * time.Minute)
	SetDefaultEventuallyPollingInterval(time.Second)
	RunSpecs(t, "In real pods", Label("node"))
}

var _ = SynchronizedBeforeSuite(func(ctx SpecContext) {
	// Without this, a kubeconfig that happens to be set would be enough.
	Expect(registry).NotTo(BeEmpty(), "These specs change the whole cluster. Run them with: make e2e LABEL=node")
	Expect(harness.BuildCLI(ctx)).To(Succeed())
	kubectl("--namespace", crossplaneNamespace, "create", "configmap", "private-ca", "--from-file", "ca.crt="+os.Getenv("SSL_CERT_FILE"))

	By("installing as the README says")
	shell(fmt.Sprintf("make push PACKAGE=%s PLATFORM=linux/%s", currentPackage, runtime.GOARCH))
	helm("install", harness.ChartDir(), currentPackage, "--set function.caBundle.configMap=private-ca")

	By("publishing the releases and the functions that the specs need")
	publishBroken(ctx, postgreSQLRepository, "16.14", brokenPostgreSQL, "postgres")
	publishBroken(ctx, redisRepository, "7.2.11", brokenRedis, "redis-server")
	shell(fmt.Sprintf("CGO_ENABLED=0 go build -ldflags='-s -w' -o %q ./e2e/pods/composer", composerBinary()))
	functions := map[string]string{
		"composer": composerBinary(), machine.PatchAndTransform: filepath.Join(os.Getenv("TEST_FUNCTIONS"), machine.PatchAndTransform)}
	for name, binary := range functions {
		publishFunction(ctx, binary, registry+"/platform/"+name, "v0.1.0")
		apply("", "{apiVersion: pkg.crossplane.io/v1, kind: Function, metadata: {name: %s}, spec: {package: '%s/platform/%[1]s:v0.1.0'}}", name, registry)
	}
	apply("", "%s\n---\n%s", read("e2e/pods/testdata/database.yaml"), apps.Definitions())
	for name := range functions {
		awaitFunction(name, registry+"/platform/"+name+":v0.1.0")
	}
	awaitFunction("function-maintenance", currentPackage)
}, func() {
	var err error
	_, kube, err = machine.Connect(os.Getenv("KUBECONFIG"))
	Expect(err).NotTo(HaveOccurred())
	Expect(v1alpha1.AddToScheme(kube.Scheme())).To(Succeed())
})

// Under its chart's limits, a Crossplane that needs too much memory is killed and starts again.
var _ = AfterEach(func(ctx SpecContext) {
	var pods corev1.PodList
	Expect(kube.List(ctx, &pods, client.InNamespace(crossplaneNamespace), client.MatchingLabels{"app": "crossplane"})).To(Succeed())
	Expect(pods.Items).To(HaveExactElements(HaveField("Status.ContainerStatuses", HaveExactElements(HaveField("RestartCount", BeZero())))))
})

func read(path string) string {
	GinkgoHelper()
	return string(Must(machine.ReadFile(checkout.Root(), path)))
}

// shell runs a command line in the root of the checkout.
func shell(command string) {
	GinkgoHelper()
	Must(user.Paste(context.Background(), fmt.Sprintf("cd %q && %s", checkout.Root(), command)))
}

func helm(verb, chart, pkg, flags string) {
	GinkgoHelper()
	shell(fmt.Sprintf("helm %s maintenance %q -n %s --set function.package=%s %s", verb, filepath.Clean(chart), crossplaneNamespace, pkg, flags))
}

func kubectl(args ...string) string {
	GinkgoHelper()
	return Must(user.RunKubectl(context.Background(), args...))
}

func cli(args ...string) string {
	GinkgoHelper()
	return Must(user.CLI(context.Background(), args...))
}

// apply tries again for a while, as a kind or a webhook may be new.
func apply(namespace, format string, args ...any) {
	GinkgoHelper()
	// A stream that begins with a brace would be read as JSON.
	stream := "---\n" + fmt.Sprintf(format, args...)
	Eventually(func() (string, error) {
		return user.PipeToKubectl(context.Background(), stream, "apply", "--server-side", "--force-conflicts", "--namespace="+namespace, "--filename=-")
	}).WithTimeout(time.Minute).ShouldNot(BeEmpty())
}

func awaitFunction(name, pkg string) {
	GinkgoHelper()
	kubectl("wait", "function/"+name, "--for=jsonpath={.status.currentIdentifier}="+pkg, "--timeout=5m")
	revision := kubectl("get", "function", name, "--output=jsonpath={.status.currentRevision}")
	kubectl("wait", "functionrevision/"+revision, "--for=condition=RuntimeHealthy", "--timeout=5m")
}
