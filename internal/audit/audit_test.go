package audit_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/audit"
	"github.com/function-maintenance/function-maintenance/internal/cluster"
	"github.com/function-maintenance/function-maintenance/internal/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/policy"
)

func parse(document string) *cluster.Object {
	GinkgoHelper()
	o := &cluster.Object{}
	Expect(yaml.Unmarshal([]byte(document), &o.Object)).To(Succeed())
	return o
}

func find(problem string) OmegaMatcher {
	return ConsistOf(And(HaveField("Problem", ContainSubstring(problem)), HaveField("Cure", Not(BeEmpty()))))
}

var _ = Describe("A live cluster", func() {
	now := time.Date(2027, 1, 5, 12, 0, 0, 0, time.UTC)
	pol, err := policy.Compile("redis", v1alpha1.PolicySpec{
		Instances: v1alpha1.Instances{TypeRef: v1alpha1.TypeRef{APIVersion: "db.example.org/v1", Kind: "Redis"}},
		Schedule:  v1alpha1.Schedule{Always: true}, Revision: &v1alpha1.RevisionPolicy{},
	})
	BeforeEach(func() { Expect(err).NotTo(HaveOccurred()) })

	DescribeTable("has a tick", func(status, operation string, want OmegaMatcher) {
		tick, err := cluster.From(pipeline.Tick(pol, pipeline.Options{}))
		Expect(err).NotTo(HaveOccurred())
		tick.SetCreationTimestamp(metav1.NewTime(now.Add(-time.Hour)))
		tick.Object["status"] = parse(status).Object
		Expect(audit.ReadPipeline(tick, functions.New(functions.Options{}).Input).CheckLive([]*cluster.Object{parse(operation)}, now)).To(want)
	},
		Entry("that works", `{lastSuccessfulTime: "2027-01-05T11:59:00Z", conditions: [{type: Scheduling, status: "True"}]}`, "{}", BeEmpty()),
		Entry("that stalled", `{lastSuccessfulTime: "2027-01-05T11:50:00Z", conditions: [{type: Scheduling, status: "True"}]}`, "{}", find("stalled")),
		Entry("that was unpaused in vain", `{conditions: [{type: Scheduling, status: "False"}]}`, "{}", find("paused")),
		Entry("that nothing reconciles", "{}", "{}", ConsistOf(HaveField("Cure", audit.EnableOperations))),
		Entry("that fails", `{conditions: [{type: Scheduling, status: "True"}]}`,
			`{metadata: {creationTimestamp: "2027-01-05T11:59:00Z"}, status: {conditions: [{type: Synced, status: "False", message: no Secret}]}}`, find("no Secret")),
	)

	DescribeTable("runs Crossplane", func(args string, want OmegaMatcher) {
		Expect(audit.Gate([]*cluster.Object{parse("spec: {template: {spec: {containers: [{args: [core, start" + args + "]}]}}}")})).To(want)
	}, Entry("with the gate", ", --enable-operations", BeEmpty()), Entry("without it", "", find("turned off")))

	It("has a pin that Argo CD applied on the client", func() {
		Expect(audit.GitOps(pol, []*cluster.Object{parse(`metadata: {name: cart, annotations: {argocd.argoproj.io/tracking-id: a,
  kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"compositionRevisionRef": {"name": "r1"}}}'}}`)})).To(find("spec.compositionRevisionRef.name"))
	})
})
