package e2e_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/bench"
	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var env *harness.Env

func TestEndToEnd(t *testing.T) {
	RegisterFailHandler(Fail)
	// On a busy machine a tick can take ten seconds, and one wait may span two runs.
	SetDefaultEventuallyTimeout(3 * time.Minute)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	SetDefaultConsistentlyDuration(3 * time.Second)
	SetDefaultConsistentlyPollingInterval(200 * time.Millisecond)
	RunSpecs(t, "End to end")
}

// Each parallel process has a control plane of its own and runs one spec at a time, so a spec may kill a server or
// change the whole cluster. The first process starts before the others, so that only one of them compiles and installs.
var _ = SynchronizedBeforeSuite(startEnv, func(ctx SpecContext) {
	if env == nil {
		startEnv(ctx)
	}
})

// apiServerEnv spares the API servers, which take half of the suite's processor time. The benchmarks run alone, and measure the defaults.
func apiServerEnv() []string {
	if suite, _ := GinkgoConfiguration(); suite.ParallelTotal == 1 {
		return nil
	}
	return []string{"GOGC=400", "GOMEMLIMIT=2GiB"}
}

func startEnv(ctx SpecContext) {
	var err error
	env, err = harness.Start(ctx, controlplane.Options{Progress: os.Stderr, APIServerEnv: apiServerEnv()})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(env.Stop)
	installCRD("test.example.org", "Widget", "widgets")
	// The API server's check of owners learns of a new kind only every 30 seconds, and Crossplane's back-off doubles that wait.
	apply("%s", appcatDefinition)
	if !env.K8up.RealCRDs {
		GinkgoWriter.Println("K8up's own CRDs are not in ../shared/crds, so permissive ones stand in")
	}
}

var _ = AfterEach(func() { Expect(env.Err()).To(Succeed()) })

func apply(format string, args ...any) {
	GinkgoHelper()
	Expect(env.Apply(context.Background(), fmt.Appendf(nil, format, args...))).To(Succeed())
}

// applyForSpec applies objects, and deletes them when the spec ends.
func applyForSpec(stream string) {
	GinkgoHelper()
	apply("%s", stream)
	DeferCleanup(func(ctx SpecContext) {
		for _, doc := range Must(files.Parse("stream", []byte(stream))) {
			Expect(client.IgnoreNotFound(env.Client.Delete(ctx, &cluster.Object{Object: doc.Object}))).To(Succeed())
		}
	})
}

// breakVersion keeps simulated servers on a version from being Ready until the spec ends. Later specs share the
// provider, and may need that version to work.
func breakVersion(version string) {
	env.Service.Break(version)
	DeferCleanup(env.Service.Repair, version)
}

func shipped(path string) string {
	GinkgoHelper()
	return string(Must(os.ReadFile(filepath.Join(checkout.Root(), "operations", path))))
}

func cli(args ...string) string {
	GinkgoHelper()
	return Must(env.CLI(context.Background(), args...))
}

func cliError(args ...string) error {
	_, err := env.CLI(context.Background(), args...)
	return err
}

func installCRD(group, kind, plural string) {
	GinkgoHelper()
	apply("%s", bench.PlainCRD(group, kind, plural))
}

func list(t v1alpha1.TypeRef, options ...client.ListOption) []cluster.Object {
	GinkgoHelper()
	objects := &unstructured.UnstructuredList{}
	objects.SetGroupVersionKind(cluster.GVK(t))
	Expect(env.Client.List(context.Background(), objects, options...)).To(Succeed())
	return objects.Items
}

// setStatus plays a controller that cannot run here.
func setStatus(object *cluster.Object, status string) {
	GinkgoHelper()
	patch := client.RawPatch(types.MergePatchType, Must(yaml.YAMLToJSON([]byte("status: "+status))))
	err := env.Client.Status().Patch(context.Background(), object, patch)
	if apierrors.IsNotFound(err) {
		err = env.Client.Patch(context.Background(), object, patch)
	}
	Expect(err).NotTo(HaveOccurred())
}

func completeJob(job *cluster.Object) {
	GinkgoHelper()
	setStatus(job, fmt.Sprintf(`{startTime: %[1]q, completionTime: %[1]q, succeeded: 1,
  conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]}`, text.Time(time.Now())))
}

// follow calls see with every version of the matching objects, in the API server's order, until the spec ends.
func follow(t v1alpha1.TypeRef, matching map[string]string, see func(*cluster.Object)) {
	GinkgoHelper()
	objects := &unstructured.UnstructuredList{}
	objects.SetGroupVersionKind(cluster.GVK(t))
	c := Must(client.NewWithWatch(env.Config, client.Options{}))
	Expect(c.List(context.Background(), objects, client.MatchingLabels(matching))).To(Succeed())
	ctx, stop := context.WithCancel(context.Background()) //nolint:gosec // The next line calls it.
	DeferCleanup(stop)
	seen := "0"
	open := func() (watch.Interface, error) {
		return c.Watch(ctx, objects, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: seen}}, client.MatchingLabels(matching))
	}
	// The API server ends the watch of a client that is slow, so it is opened again where it stopped.
	go func(stream watch.Interface) {
		for err := error(nil); err == nil; stream, err = open() {
			for event := range stream.ResultChan() {
				object, ok := event.Object.(*cluster.Object)
				if !ok {
					return
				}
				seen = object.GetResourceVersion()
				see(object)
			}
		}
	}(Must(open()))
}
