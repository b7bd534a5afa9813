package functions_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/protobuf/types/known/structpb"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/dev/figures"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A meddler changes requests on their way to the function.
type meddler struct {
	fnv1.FunctionRunnerServiceServer
	meddle func(kind string, req *fnv1.RunFunctionRequest)
}

func (m meddler) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	m.meddle(req.GetInput().GetFields()["kind"].GetStringValue(), req)
	return m.FunctionRunnerServiceServer.RunFunction(ctx, req)
}

func (w *world) holdBefore(kind, holds string) {
	w.Function = meddler{w.Function, func(called string, req *fnv1.RunFunctionRequest) {
		if called == kind {
			req.GetContext().Fields[step.KeyHolds] = Must(structpb.NewValue(parse("holds: %s", holds).Object["holds"]))
		}
	}}
}

var _ = Describe("A pipeline", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld(withK8up)
		w.add("cart")
	})

	for i, kind := range pipeline.Kinds[1 : len(pipeline.Kinds)-2] {
		It("without "+kind+" changes nothing, and says so", func() {
			spec := w.tickSpec()
			spec.Pipeline = slices.Delete(spec.Pipeline, i+1, i+2)
			for range 6 {
				w.apply(spec)
			}
			Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonPipelineIncomplete), say(kind),
				HaveField("Slots", BeEmpty()), HaveField("Versions", BeEmpty()), HaveField("Targets", BeEmpty())))
			Expect(w.written).To(Equal(map[string]int{v1alpha1.KindFleet: 1, "Event": 1}))
			Expect(w.apply(spec).Writes).To(BeEmpty())
			w.settle()
			Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
		})
	}

	DescribeTable("takes a hold from someone else's step", func(before string) {
		w.holdBefore(before, "[{instance: cart/cart, reason: ChangeTicket, message: no ticket yet}]")
		w.add("free")
		w.settle()
		Expect(w.status("cart")).To(And(wait("ChangeTicket"), say("no ticket yet"), HaveField("History", BeEmpty())))
		Expect(w.status("free")).To(beUpToDateOn("7.2.10"))
	}, Entry(nil, v1alpha1.KindRolloutGate), Entry(nil, v1alpha1.KindReport))

	DescribeTable("gives no meaning to the reason of such a hold", func(reason v1alpha1.Reason) {
		w.edit(testFirst, "{version: null, revision: {}}")
		w.revision("redis-a", 1, 2*day, "")
		w.revision("redis-b", 2, day, "")
		w.patch("cart", pinnedTo("redis-a"))
		w.add("free", pinnedTo("redis-a"), inTest)
		w.holdBefore(v1alpha1.KindRolloutGate, "[{instance: cart/cart, reason: "+string(reason)+"}]")
		w.settle()
		Expect(w.status("cart")).To(wait(reason))
		Expect(w.status("free")).To(haveOutcomes(v1alpha1.OutcomeSucceeded))
	},
		Entry(nil, v1alpha1.ReasonScheduled), Entry(nil, v1alpha1.ReasonNoMatchingVersion),
		Entry(nil, v1alpha1.ReasonNotSelected), Entry(nil, v1alpha1.ReasonSuspended),
	)

	It("fails on a hold that it cannot read", func() {
		w.holdBefore(v1alpha1.KindRolloutGate, "[{name: cart}]")
		Expect(w.Run(context.Background(), w.tickSpec())).Error().To(MatchError(ContainSubstring(step.KeyHolds)))
	})

	DescribeTable("reads its inputs strictly", func(input, why string) {
		spec := w.tickSpec()
		spec.Pipeline[0].Input.Raw = Must(yaml.YAMLToJSON([]byte("{apiVersion: " + v1alpha1.APIVersion + ", " + input + "}")))
		Expect(w.Run(context.Background(), spec)).Error().To(MatchError(ContainSubstring(why)))
	},
		Entry(nil, "kind: Select, polciy: redis", `unknown field "polciy"`),
		Entry(nil, "kind: Select, policy: 7", "policy: must be a string"),
		Entry(nil, "kind: Select", "policy is required"),
		Entry(nil, "kind: Select, policy: other", `must be MaintenancePolicy "other"`),
		Entry(nil, "kind: Choose", "one of BackupTrigger"),
		Entry(nil, "kind: Verify", "put a Select step first"),
	)

	It("turns a panic into a fatal result, and serves the next call", func() {
		spec := w.tickSpec()
		healthy := w.Function
		w.Function = meddler{healthy, func(kind string, req *fnv1.RunFunctionRequest) {
			if kind == v1alpha1.KindRolloutGate {
				// Only a policy that rehearses has copies, so RolloutGate does not check that it does.
				broken := Must(plan.Encode(&plan.Plan{Can: plan.CapabilitiesOf(plan.Tick), Copies: []plan.Copy{{}},
					Policy: plan.Policy{Name: "redis", Spec: w.policy().Spec}}))
				req.GetContext().GetFields()[step.KeyPlan].GetStructValue().Fields["data"] = structpb.NewStringValue(broken)
			}
		}}
		Expect(w.Run(context.Background(), spec)).Error().To(MatchError(ContainSubstring("internal error")))
		w.Function = healthy
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn("7.2.10"))
	})

	It("gives the same answer to the same state and time, whichever process is asked", func() {
		w.addMany("cache", 5)
		for range 8 {
			other := runner.Runner{Store: w.Store, Function: functions.New(functions.Options{Now: func() time.Time { return w.now }})}
			Expect(Must(other.Run(context.Background(), w.tickSpec())).Writes).To(Equal(Must(w.Run(context.Background(), w.tickSpec())).Writes))
			w.tick()
		}
	})

	It("stands still, with one Event, while the policy is invalid", func() {
		spec := w.tickSpec()
		w.edit(`schedule: {windows: ["0 2 * * *"]}`)
		Expect(w.apply(spec).Writes).To(HaveLen(2))
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonInvalidPolicy), say("spec.schedule.windows[0]")))
		Expect(w.apply(spec).Writes).To(BeEmpty())
	})

	It("never lets a watch undo what a tick wrote", func() {
		w.edit(testFirst, "rollout: {maxConcurrent: 1, waves: [{name: test, size: 2, soak: 1h}]}")
		all := append(w.addMany("cache", 3), "closed", "typo")
		w.add("closed", annotation("window", "Sun 02:00+1h"))
		w.add("typo", "spec: {version: latest}")
		w.tick()
		for range 30 {
			w.apply(w.tickSpec())
			for _, name := range all {
				granted := slices.ContainsFunc(w.fleet().Slots, func(s v1alpha1.Slot) bool { return s.Instance == name+"/"+name })
				if !granted {
					Expect(w.watch(name)).To(BeZero(), "%s: %+v", name, w.status(name))
				}
			}
			w.react()
			w.now = w.now.Add(time.Minute)
		}
	})

	It("puts off writes past its limit, runs in flight last, and starves none", Label("large"), func() {
		w.k8up = hang
		w.until("cart", beIn(v1alpha1.PhaseBackingUp))
		w.addMany("cache", 1500, "spec: {version: 7.2.10}")
		first := w.apply(w.tickSpec())
		Expect(first.Output.Writes).To(BeNumerically("<=", report.MaxWrites+1))
		Expect(first.Output.Deferred).To(BeNumerically(">", 500))
		Expect(w.written["Backup"]).To(Equal(1))
		Expect(w.apply(w.tickSpec()).Output.Deferred).To(BeZero())
		Expect(w.list(cluster.Record)).To(HaveLen(1501))
	})
})

const usualWritesFleet = 100

var writesFleet = flag.Int("fleet", usualWritesFleet, "Count the writes of an upgrade in a fleet of this size, into bin/bench.json")

// writesPerUpgrade upgrades a fleet whose instances take a while to become healthy, and reports the figure under a name.
func writesPerUpgrade(figure string, specs ...string) float64 {
	GinkgoHelper()
	w := newDefaultWorld(append(specs, reporting("7.2.8"))...)
	all := w.addMany("r", *writesFleet)
	w.settle()
	clear(w.written)
	w.edit(reporting("7.2.10"))
	for w.tick(); int(w.fleet().Counts.UpToDate) < len(all); w.tick() {
		for _, name := range all {
			w.frozen[name] = w.status(name).Phase == v1alpha1.PhaseApplying
		}
	}
	total := 0
	for _, count := range w.written {
		total += count
	}
	each := float64(total) / float64(len(all))
	AddReportEntry(figure, fmt.Sprint(each, " ", w.written))
	if *writesFleet != usualWritesFleet {
		figures.Open().Note(figure, each)
	}
	return each
}

var _ = Describe("The writes of an upgrade", Label("large"), func() {
	It("are six where nobody waits: the write ahead, the instance, its verification, the end and two Events", func() {
		// A fleet with more instances than slots also tells the rest that they wait.
		waiting := max(*writesFleet-plan.MaxSlots, 0)
		Expect(writesPerUpgrade("default_writes_per_upgrade_baseline", "rollout: {maxConcurrent: 100%, waves: [{name: all}]}",
			"verify: {stableFor: 0s}")).To(BeNumerically("<=", 6.1+float64(waiting)/float64(*writesFleet)))
	})

	It("are few also under the default budget, for an instance that takes a while to become healthy", func() {
		// The record also tells of the canary, of the wait for a slot, and of when stableFor began.
		Expect(writesPerUpgrade("default_writes_per_upgrade")).To(BeNumerically("<=", 9.3))
	})
})

var _ = Describe("Two instances whose records would share a name", func() {
	It("leaves the younger alone, and says so", func() {
		w, long := newWorld(), strings.Repeat("a", 253)
		for _, name := range []string{long, strings.TrimPrefix(names.Record("redis", long), "redis.")} {
			o := parse(`{apiVersion: db.example.org/v1, kind: Redis, metadata: {namespace: shop, name: %s}, spec: {version: 7.2.8}}`, name)
			w.Store.Put(o)
			w.now = w.now.Add(time.Second)
		}
		w.react()
		w.settle()
		Expect(w.written).To(HaveKeyWithValue("Redis", 1))
		Expect(w.apply(w.tickSpec()).Warnings).To(HaveExactElements(ContainSubstring("is not maintained")))
	})
})
