package setup_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// findOnly matches a single finding that fails the check, by parts of its problem and of its cure.
func findOnly(problem, cure string) OmegaMatcher {
	return HaveExactElements(And(HaveField("Problem", ContainSubstring(problem)), HaveField("Cure", ContainSubstring(cure)), HaveField("Warning", false)))
}

var _ = Describe("Doctor, of a Function", func() {
	const (
		isHealthy = `{type: Installed, status: "True"}, {type: Healthy, status: "True"}`
		runs      = `{type: RevisionHealthy, status: "True"}, {type: RuntimeHealthy, status: "True"}`
		ofActive  = `metadata: {namespace: xp, name: fn-1-a, labels: {pkg.crossplane.io/revision: fn-1}}`
	)
	function := func(tag, conditions string) *cluster.Object {
		return parse(fmt.Sprintf(`{spec: {package: "r.example.org/fn:%s"}, status: {conditions: [%s]}}`, tag, conditions))
	}
	revision := func(state, conditions string) []*cluster.Object {
		return []*cluster.Object{parse(fmt.Sprintf(`{metadata: {name: fn-1}, spec: {desiredState: %s, image: "r.example.org/fn:v1"},
  status: {endpoint: "fn:9443", capabilities: [operation], conditions: [%s]}}`, state, conditions))}
	}
	unfetched := func(why string) *cluster.Object {
		return function("v2", fmt.Sprintf(`{type: Installed, status: "False", reason: UnpackingPackage, message: %q}, {type: Healthy, status: "True"}`, why))
	}
	pod := func(fields string) []*corev1.Pod {
		return []*corev1.Pod{Must(cluster.As[corev1.Pod](parse("{" + fields + "}")))}
	}
	refusing := func(replicas int) []*appsv1.ReplicaSet {
		return []*appsv1.ReplicaSet{Must(cluster.As[appsv1.ReplicaSet](parse(fmt.Sprintf(`{%s, spec: {replicas: %d},
  status: {conditions: [{type: ReplicaFailure, status: "True", message: "exceeded quota: small"}]}}`, ofActive, replicas))))}
	}
	var f setup.Function
	BeforeEach(func() {
		f = setup.Function{Name: "fn", Object: function("v1", isHealthy), Revisions: revision("Active", runs)}
	})

	It("finds nothing in a healthy one, whatever is left of earlier pods", func() {
		f.ReplicaSets = refusing(0)
		f.Pods = append(pod(ofActive+`, status: {phase: Failed, containerStatuses: [{state: {terminated: {exitCode: 137}}}]}`),
			pod(`metadata: {labels: {pkg.crossplane.io/revision: fn-0}}, status: {containerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]}`)...)
		Expect(f.Check()).To(BeEmpty())
	})

	DescribeTable("finds a package that cannot be fetched while the old one runs", func(why, cure string) {
		f.Object = unfetched(why)
		Expect(f.Check()).To(findOnly(`"r.example.org/fn:v2" cannot be fetched: `+why+`; the active revision is still that of "r.example.org/fn:v1"`, cure))
	},
		Entry(nil, "cannot unpack package: MANIFEST_UNKNOWN: manifest unknown", "push the package"),
		Entry(nil, "cannot unpack package: UNAUTHORIZED: authentication required", "packagePullSecrets"),
		Entry(nil, "cannot unpack package: x509: certificate signed by unknown authority", "registryCaBundleConfig"),
		Entry(nil, "cannot unpack package: no such host", "can reach that registry"))

	It("names the cause where the first package cannot be fetched, and no secret", func() {
		f.Object, f.Revisions = unfetched("GET https://blobs.example.org/a?signature=hunter2 404 Not Found"), nil
		Expect(f.Check()).To(And(findOnly("404 Not Found", "push"), HaveEach(HaveField("Problem", Not(ContainSubstring("hunter2"))))))
	})

	DescribeTable("finds one that does not run its package", func(change func(), problem, cure string) {
		change()
		Expect(f.Check()).To(findOnly(problem, cure))
	},
		Entry("since it is missing", func() { f = setup.Function{Name: "fn"} }, "it is not installed", "install the Helm chart"),
		Entry("since it is new", func() { f.Object, f.Revisions = function("v1", ""), nil }, "no active revision", "Crossplane runs"),
		Entry("since Crossplane has not looked", func() { f.Object = function("v2", isHealthy) }, "has not installed", "Crossplane runs"),
		Entry("since it is paused", func() { f.Object.SetAnnotations(map[string]string{cluster.AnnotationPaused: "true"}) }, "paused", "remove"),
		Entry("since its revision awaits a person", func() {
			f.Object, f.Revisions = function("v1", `{type: Installed, status: "False", reason: InactivePackageRevision}`), revision("Inactive", runs)
		}, "is not active", "desiredState"),
		Entry("since its revision is unhealthy", func() {
			f.Revisions = revision("Active", `{type: RevisionHealthy, status: "False", message: incompatible Crossplane version}`)
		}, "RevisionHealthy is False: incompatible Crossplane version", "revision"),
		Entry("since it has no runtime", func() { f.Revisions = revision("Active", `{type: RevisionHealthy, status: "True"}`) }, "RuntimeHealthy", "pods"),
		Entry("for any other reason", func() {
			f.Object = function("v1", `{type: Installed, status: "True"}, {type: Healthy, status: Unknown}`)
		},
			"Healthy is Unknown", "conditions"))

	It("finds a pod that is refused, while an old one keeps the revision healthy", func() {
		f.ReplicaSets = refusing(1)
		Expect(f.Check()).To(findOnly("its pod is refused: exceeded quota: small", "quota"))
	})

	DescribeTable("names the cause of a pod that does not run", func(status, problem, cure string) {
		f.Revisions = revision("Active", `{type: RevisionHealthy, status: "True"}, {type: RuntimeHealthy, status: "False", message: unavailable}`)
		f.Pods = pod(ofActive + ", status: {" + status + "}")
		Expect(f.Check()).To(findOnly(problem, cure))
	},
		Entry(nil, `containerStatuses: [{image: "fn:v1", state: {waiting: {reason: ImagePullBackOff, message: no route}}}]`, `cannot pull the image "fn:v1": no route`, "nodes"),
		Entry(nil, `containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: OOMKilled}}}]`, "out of memory", "memoryLimit"),
		Entry(nil, `containerStatuses: [{state: {terminated: {exitCode: 1}}}]`, "crashes", "log"),
		Entry(nil, `containerStatuses: [{state: {waiting: {reason: CreateContainerConfigError, message: no such key}}}]`, "cannot start: no such key", "DeploymentRuntimeConfig"),
		Entry(nil, `conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: Insufficient memory}]`, "Insufficient memory", "room"),
		Entry(nil, `containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]`, "RuntimeHealthy is False: unavailable", "pods"))
})
