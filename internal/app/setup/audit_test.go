package setup_test

import (
	"fmt"
	"slices"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func parse(document string) *cluster.Object {
	GinkgoHelper()
	o := &cluster.Object{}
	Expect(yaml.Unmarshal([]byte(document), &o.Object)).To(Succeed())
	return o
}

func read(object *cluster.Object) *setup.Pipeline {
	return setup.ReadPipeline(object, functions.New(functions.Options{}).Input)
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
		Expect(read(tick).CheckLive([]*cluster.Object{parse(operation)}, now)).To(want)
	},
		Entry("that works", `{lastSuccessfulTime: "2027-01-05T11:59:00Z", conditions: [{type: Scheduling, status: "True"}]}`, "{}", BeEmpty()),
		Entry("that stalled", `{lastSuccessfulTime: "2027-01-05T11:50:00Z", conditions: [{type: Scheduling, status: "True"}]}`, "{}", find("stalled")),
		Entry("that was unpaused in vain", `{conditions: [{type: Scheduling, status: "False"}]}`, "{}", find("paused")),
		Entry("that nothing reconciles", "{}", "{}", ConsistOf(HaveField("Cure", setup.EnableOperations))),
		Entry("that fails", `{conditions: [{type: Scheduling, status: "True"}]}`,
			`{metadata: {creationTimestamp: "2027-01-05T11:59:00Z"}, status: {conditions: [{type: Synced, status: "False", message: no Secret}]}}`, find("no Secret")),
	)

	DescribeTable("has a tick whose next name was found to exist", func(schedule, lastCreated, taken string, want OmegaMatcher) {
		tick := Must(cluster.From(pipeline.Tick(pol, pipeline.Options{Schedule: schedule})))
		name := fmt.Sprint(tick.GetName(), "-", Must(time.Parse(time.RFC3339, "2027-01-05T"+taken+"Z")).Unix())
		tick.Object["status"] = parse(fmt.Sprintf(`{lastScheduleTime: "2027-01-05T%[1]sZ", lastSuccessfulTime: "2027-01-05T%[1]sZ",
  conditions: [{type: Scheduling, status: "True"}, {type: Synced, status: "False", message: 'operations "%[2]s" already exists'}]}`, lastCreated, name)).Object
		Expect(setup.Advisor{}.InCluster(read(tick).CheckLive(nil, now), nil)).To(want)
	},
		Entry("under cron syntax", "* * * * *", "11:58:59", "11:59:00", ConsistOf(HaveField("Command", ContainSubstring(`{"schedule":"@every 1m"}`)))),
		Entry("under an interval", "@every 1m", "11:58:00", "11:59:00", ConsistOf(HaveField("Command", HavePrefix("kubectl delete operation ")))),
		Entry("in a race that is over", "* * * * *", "11:59:00", "11:59:00", BeEmpty()),
	)

	DescribeTable("gives Crossplane memory", func(limits string, instances, watched int, want OmegaMatcher) {
		deployment := parse("spec: {template: {spec: {containers: [{args: [core, start], resources: {limits: " + limits + "}}]}}}")
		var watches []*setup.Pipeline
		for i, count := range []int{watched, 3} {
			watch := Must(cluster.From(pipeline.Watches(pol, pipeline.Options{})[i]))
			cluster.Set(watch, int64(count), "status", "watchingResources")
			watches = append(watches, read(watch))
		}
		load := &setup.Load{Instances: instances}
		load.Hold(slices.Repeat([]*cluster.Object{{Object: map[string]any{"fields": make([]any, 199)}}}, instances))
		Expect(setup.Advisor{}.InCluster(setup.Memory([]*cluster.Object{deployment}, watches, load), nil)).To(want)
	},
		Entry("that is too little for a watch of 5,000", "{memory: 1024Mi}", 5000, 5000, ConsistOf(And(
			HaveField("Problem", ContainSubstring("about 3534 MiB")), HaveField("Cure", ContainSubstring("resourcesCrossplane.limits.memory")),
			HaveField("Command", "kubectl delete watchoperation maintenance-redis.instances")))),
		Entry("that is enough for a narrow watch", "{memory: 1024Mi}", 5000, 100, BeEmpty()),
		Entry("that is too little even for the tick", "{memory: 512Mi}", 5000, 100, ConsistOf(HaveField("Command", ""))),
		Entry("that is enough for twice the fleet, if Go collects sooner", "{memory: 1024Mi}", 10000, 0, BeEmpty()),
		Entry("without a limit", "{}", 5000, 5000, BeEmpty()),
	)

	It("offers no init that would drop a step of the user's", func() {
		tick := pipeline.Tick(pol, pipeline.Options{})
		commandFor := func() string {
			pipelines := []*setup.Pipeline{read(Must(cluster.From(tick))), read(Must(cluster.From(pipeline.Watches(pol, pipeline.Options{})[1])))}
			advisor := setup.Advisor{Policies: map[string]*policy.Policy{"redis": pol}, Pipelines: pipelines}
			return advisor.InCluster([]setup.Finding{setup.Finding{}.Regenerates("redis")}, nil)[0].Command
		}
		Expect(commandFor()).To(ContainSubstring("init -f - |"))
		steps := &tick.Spec.OperationTemplate.Spec.Pipeline
		*steps = append(*steps, opsv1alpha1.PipelineStep{Step: "own"})
		Expect(commandFor()).To(BeEmpty())
	})

	DescribeTable("runs Crossplane", func(args string, want OmegaMatcher) {
		Expect(setup.Gate([]*cluster.Object{parse("spec: {template: {spec: {containers: [{args: [core, start" + args + "]}]}}}")})).To(want)
	}, Entry("with the gate", ", --enable-operations", BeEmpty()), Entry("without it", "", find("turned off")))

	It("has a pin that Argo CD applied on the client", func() {
		Expect(setup.GitOps(pol, []*cluster.Object{parse(`metadata: {name: cart, annotations: {argocd.argoproj.io/tracking-id: a,
  kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"compositionRevisionRef": {"name": "r1"}}}'}}`)})).To(find("spec.compositionRevisionRef.name"))
	})
})
