package pods_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// An echo is the client of a function: a composite, in the namespace of that name.
type echo string

func (e echo) object() *cluster.Object {
	return cluster.Update(v1alpha1.TypeRef{APIVersion: "platform.example.org/v1", Kind: "Echo"}, string(e), "echo", "", "")
}

func (e echo) add(ctx context.Context, number int) error {
	if err := kube.Patch(ctx, e.object(), client.RawPatch(types.JSONPatchType, fmt.Appendf(nil, `[{"op": "add", "path": "/spec/numbers/-", "value": %d}]`, number))); err != nil {
		return err
	}
	return wait.PollUntilContextCancel(ctx, 200*time.Millisecond, false, func(ctx context.Context) (bool, error) {
		numbers, err := e.all(ctx)
		return slices.Contains(numbers, number), err
	})
}

func (e echo) all(ctx context.Context) ([]int, error) {
	object := e.object()
	if err := kube.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return nil, err
	}
	read, err := cluster.As[struct {
		Status struct {
			Numbers []int `json:"numbers"`
		} `json:"status"`
	}](object)
	if err != nil {
		return nil, err
	}
	return read.Status.Numbers, nil
}

var _ = Describe("The example for a Function", Label("function"), SpecPriority(1), func() {
	It("follows the tags of a registry with a private CA, and comes back from a package that cannot be fetched", func(ctx SpecContext) {
		s, repository := newScene("function"), registry+"/crossplane-contrib/function-patch-and-transform"
		publishComposer(ctx, repository, "v0.1.0", "v0.1.1")
		apply("", "{apiVersion: pkg.crossplane.io/v1, kind: Function, metadata: {name: echo, labels: {scene: %s}}, spec: {package: '%s:v0.1.0'}}", s.name, repository)
		apply("", "%s", read("e2e/pods/testdata/echo.yaml"))
		awaitFunction("echo", repository+":v0.1.0")
		apply(s.name, "{apiVersion: platform.example.org/v1, kind: Echo, metadata: {name: echo}, spec: {numbers: [0]}}")
		// Crossplane stops watching a composite that changes much faster.
		startWriter("the function echo", echo(s.name), 8*time.Second)
		expectToRun := func(version string) {
			GinkgoHelper()
			Eventually(kubectl).WithArguments("--namespace", crossplaneNamespace, "get", "pods", "--selector", "pkg.crossplane.io/function=echo",
				"--output=jsonpath={.items[*].spec.containers[0].image} {.items[*].status.phase}").Should(Equal(repository + ":" + version + " Running"))
		}

		policy := strings.ReplaceAll(example("function"), "xpkg.crossplane.io", registry)
		s.maintain(policy)
		Expect(s.outcome("echo", 1)).To(endAs(v1alpha1.OutcomeSucceeded))
		expectToRun("v0.1.1")

		s.maintain(policy, offering("v0.1.1", "v0.1.2"), givingUpAfter("30s"))
		Expect(s.outcome("echo", 2)).To(endAs(v1alpha1.OutcomeRolledBack))
		Expect(s.status("echo")()).To(HaveField("Quotes", ContainElement(mention("MANIFEST_UNKNOWN"))))
		expectToRun("v0.1.1")
	})
})
