package functions_test

import (
	"context"
	"fmt"
	"maps"
	"strings"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// putPolicy stores the world's policy under another name, with some fields replaced.
func (w *world) putPolicy(name string, specs ...string) *v1alpha1.MaintenancePolicy {
	o, spec := cluster.Update(cluster.Policy, "", name, "", ""), maps.Clone(w.spec)
	for _, fields := range specs {
		maps.Copy(spec, parse("%s", fields).Object)
	}
	o.Object["spec"] = spec
	o = o.DeepCopy()
	OptOut(o.Object)
	w.Store.Put(o)
	return Must(cluster.As[v1alpha1.MaintenancePolicy](o))
}

// copyPolicy is putPolicy, and returns the tick.
func (w *world) copyPolicy(name string, specs ...string) opsv1alpha1.OperationSpec {
	return pipeline.Tick(Must(policy.Compile(name, w.putPolicy(name, specs...).Spec)), pipeline.Options{}).Spec.OperationTemplate.Spec
}

func (w *world) deletePolicy(name string) {
	w.Store.Delete(Must(w.Store.Get(cluster.Policy, "", name)))
}

// tickAll runs each of several ticks once a minute.
func (w *world) tickAll(minutes int, ticks ...opsv1alpha1.OperationSpec) {
	GinkgoHelper()
	for range minutes {
		for _, tick := range ticks[1:] {
			w.apply(tick)
		}
		w.tickWith(ticks[0], 1)
	}
}

func (w *world) statusUnder(policy, name string) v1alpha1.RecordStatus {
	GinkgoHelper()
	o := Must(w.Store.Get(cluster.Record, name, names.Record(policy, name)))
	Expect(o).NotTo(BeNil(), "the record of "+name)
	return Must(cluster.As[v1alpha1.MaintenanceRecord](o)).Status
}

func (w *world) fleetOf(policy string) v1alpha1.FleetStatus {
	if o := Must(w.Store.Get(cluster.Fleet, "", policy)); o != nil {
		return Must(cluster.As[v1alpha1.MaintenanceFleet](o)).Status
	}
	return v1alpha1.FleetStatus{}
}

// resumeUnder is rollout resume for any policy.
func (w *world) resumeUnder(policy, target string) {
	GinkgoHelper()
	object := Must(w.Store.Get(cluster.Fleet, "", policy))
	fleet := Must(cluster.As[v1alpha1.MaintenanceFleet](object))
	Must(halt.Resume(Must(cluster.As[v1alpha1.MaintenancePolicy](Must(w.Store.Get(cluster.Policy, "", policy)))), fleet, target, v1alpha1.Signature{}, w.now))
	Expect(cluster.SetJSON(object, "spec", fleet.Spec)).To(Succeed())
	w.Store.Put(object)
}

// A readLog notes what the steps ask Crossplane for.
type readLog struct {
	fnv1.FunctionRunnerServiceServer
	asked map[string]bool
}

func (l readLog) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp, err := l.FunctionRunnerServiceServer.RunFunction(ctx, req)
	for _, selector := range rsp.GetRequirements().GetResources() {
		l.asked[selector.GetKind()+" "+selector.GetMatchName()+selector.GetMatchLabels().GetLabels()[v1alpha1.LabelPolicy]] = true
	}
	return rsp, err
}

var _ = Describe("An instance that moves to another policy", func() {
	inRegion := func(region string) string {
		return fmt.Sprintf("instances: {apiVersion: db.example.org/v1, kind: Redis, selector: {matchLabels: {region: %s}}}", region)
	}
	// Each way returns the ticks that run afterwards, that of the policy "eu" first.
	rename := func(w *world) []opsv1alpha1.OperationSpec {
		w.deletePolicy("redis")
		return []opsv1alpha1.OperationSpec{w.copyPolicy("eu")}
	}
	split := func(w *world) []opsv1alpha1.OperationSpec {
		w.edit(inRegion("us"))
		return []opsv1alpha1.OperationSpec{w.copyPolicy("eu", inRegion("eu")), w.tickSpec()}
	}
	ways := []TableEntry{
		Entry("by a new name", rename),
		Entry("by a split", split),
		Entry("by a new name, with both policies there for a while", func(w *world) []opsv1alpha1.OperationSpec {
			w.tickAll(3, w.copyPolicy("eu"), w.tickSpec())
			return rename(w)
		}),
		Entry("after the new policy has only observed", func(w *world) []opsv1alpha1.OperationSpec {
			w.tickAll(3, w.copyPolicy("eu", "mode: Observe"), w.tickSpec())
			return rename(w)
		}),
		Entry("from a fleet that has kept no spec", func(w *world) []opsv1alpha1.OperationSpec {
			fleet := Must(w.Store.Get(cluster.Fleet, "", "redis"))
			unstructured.RemoveNestedField(fleet.Object, "status", "lastValidPolicy")
			w.Store.Put(fleet)
			return rename(w)
		}),
	}
	type way = func(*world) []opsv1alpha1.OperationSpec
	const inEU = "metadata: {labels: {region: eu}}"
	withBadRelease := func(specs ...string) *world {
		w := newWorld(append([]string{offering("7.2.10")}, specs...)...)
		w.broken["7.2.10"] = true
		w.add("cart", inEU)
		return w
	}

	DescribeTable("keeps its history and its blocked targets", func(move way) {
		w := withBadRelease()
		w.settle()
		before := w.status("cart")
		ticks := move(w)
		w.tickAll(5, ticks...)
		w.resumeUnder("eu", "7.2.10")
		w.tickAll(10, ticks...)
		Expect(w.statusUnder("eu", "cart")).To(And(HaveField("History", Equal(before.History)), HaveField("Blocked", And(HaveLen(1), Equal(before.Blocked)))))
		Expect(w.version("cart")).To(Equal("7.2.8"))
		Expect(w.fleetOf("eu").StateLostAt).To(BeNil())
	}, ways)

	DescribeTable("keeps its run in flight, and is rolled back once", func(move way) {
		w := withBadRelease()
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		run, written := w.status("cart").Run.ID, w.written["Redis"]
		ticks := move(w)
		w.tickAll(3, ticks...)
		Expect(w.fleetOf("eu").Slots).To(ConsistOf(HaveField("ID", run)))
		w.tickAll(30, ticks...)
		Expect(w.statusUnder("eu", "cart")).To(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("History", ConsistOf(HaveField("ID", run)))))
		Expect(w.version("cart")).To(Equal("7.2.8"))
		Expect(w.written["Redis"]).To(Equal(written + 1))
		Expect(w.fleetOf("eu")).To(And(HaveField("Reason", v1alpha1.ReasonRolloutHalted), HaveField("Slots", BeEmpty())))
	}, ways)

	It("brings its slot along in the same order each time, among many", func() {
		w := newWorld(offering("7.2.10"))
		all := w.addMany("db", 12)
		w.until(all[0], beIn(v1alpha1.PhaseVerifying))
		tick := rename(w)[0]
		first := Must(w.Run(context.Background(), tick)).Writes
		for range 5 {
			Expect(Must(w.Run(context.Background(), tick)).Writes).To(Equal(first))
		}
		w.apply(tick)
		Expect(w.fleetOf("eu").Slots).To(HaveLen(len(all)))
	})

	DescribeTable("keeps its failure", func(move way) {
		w := withBadRelease("onFailure: Halt")
		w.until("cart", beIn(v1alpha1.PhaseFailed))
		w.tickAll(5, move(w)...)
		Expect(w.statusUnder("eu", "cart")).To(beIn(v1alpha1.PhaseFailed))
		Expect(w.fleetOf("eu").Counts.Failed).To(BeEquivalentTo(1))
	}, ways)

	DescribeTable("stays under a person's halt, until that is lifted", func(move way) {
		for _, target := range []string{"", "7.2.10"} {
			w := newWorld(offering("7.2.8"))
			w.add("cart", inEU)
			w.settle()
			w.decide("halt: [{target: %q}]", target)
			w.edit(offering("7.2.10"))
			ticks := move(w)
			w.tickAll(10, ticks...)
			Expect(w.statusUnder("eu", "cart")).To(And(wait(v1alpha1.ReasonRolloutHalted), say("under policy redis")))
			Expect(w.fleetOf("eu")).To(say("kubectl maintenance rollout resume eu" + strings.TrimSuffix(" "+target, " ")))
			w.resumeUnder("eu", target)
			w.tickAll(10, ticks...)
			Expect(w.version("cart")).To(Equal("7.2.10"))
		}
	}, ways)

	It("is let go by the policy that it has left", func() {
		w := withBadRelease()
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.tickAll(6, split(w)...)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUnmanaged), HaveField("Run", BeNil())))
		Expect(w.fleet().Slots).To(BeEmpty())
	})

	It("is rolled back while both policies select it", func() {
		w := withBadRelease()
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.tickAll(30, w.copyPolicy("eu"), w.tickSpec())
		Expect(w.status("cart")).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect(w.statusUnder("eu", "cart")).To(And(wait(v1alpha1.ReasonPolicyConflict), HaveField("History", BeEmpty())))
	})

	It("does not take a release that failed on one that stayed, and is not told on which", func() {
		w := newWorld(offering("7.2.10"))
		w.broken["7.2.10"] = true
		w.add("stays", "metadata: {labels: {region: us}}")
		w.settle()
		w.add("cart", inEU)
		w.settle()
		w.tickAll(10, split(w)...)
		Expect(w.statusUnder("eu", "cart")).To(And(wait(v1alpha1.ReasonRolloutHalted), Not(say("stays")), HaveField("History", BeEmpty())))
	})

	It("gets its record only once the fleet has the halts", func() {
		w := withBadRelease()
		w.settle()
		Expect(w.apply(rename(w)[0]).Writes).NotTo(ContainElement(WithTransform((*cluster.Object).GetKind, Equal(v1alpha1.KindRecord))))
		Expect(w.fleetOf("eu").InheritedHalts).To(ConsistOf(HaveField("Target", "7.2.10")))
	})

	It("brings back what happened meanwhile, when the new name is reverted", func() {
		w := withBadRelease()
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.tickAll(30, rename(w)...)
		w.deletePolicy("eu")
		w.edit()
		w.settle()
		Expect(w.status("cart")).To(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("Blocked", HaveLen(1))))
	})

	It("takes nothing from a policy for another field", func() {
		w := withBadRelease()
		w.patch("cart", "spec: {addon: 1.0.0}")
		w.settle()
		w.deletePolicy("redis")
		w.tickAll(3, w.copyPolicy("addon", "version: {fieldPath: spec.addon, source: {list: [{version: 1.0.0}]}}"))
		Expect(w.statusUnder("addon", "cart").History).To(BeEmpty())
		Expect(w.fleetOf("addon").InheritedHalts).To(BeEmpty())
	})

	It("is read within Crossplane's rounds of requirements, although it is a claim with a related object", func() {
		w := withBadRelease("related: [{name: config, apiVersion: v1, kind: ConfigMap, objectName: instance.metadata.name}]")
		w.Store.Put(parse("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: cart, name: cart}}"))
		w.settle()
		w.patch("cart", "spec: {resourceRef: {apiVersion: db.example.org/v1, kind: XRedis, name: cart-x}}")
		w.Store.Put(parse(`{apiVersion: db.example.org/v1, kind: XRedis, metadata: {name: cart-x},
  spec: {claimRef: {apiVersion: db.example.org/v1, kind: Redis, namespace: cart, name: cart}}}`))
		w.Store.Put(parse(`{apiVersion: %s, kind: CompositeResourceDefinition, metadata: {name: xredis.db.example.org},
  spec: {group: db.example.org, names: {kind: XRedis}, claimNames: {kind: Redis}, versions: [{name: v1, served: true, referenceable: true}]}}`, cluster.XRD.APIVersion))
		w.tick()
		w.tickAll(3, split(w)...)
		Expect(w.fleetOf("eu").Composite).NotTo(BeNil())
		Expect(w.statusUnder("eu", "cart")).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
	})

	It("costs no read once it has its record", func() {
		w := withBadRelease()
		w.settle()
		ticks := rename(w)
		w.tickAll(5, ticks...)
		log := readLog{w.Function, map[string]bool{}}
		w.Function = log
		Expect(w.apply(ticks[0]).Writes).To(BeEmpty())
		Expect(log.asked).To(Equal(map[string]bool{"MaintenancePolicy ": true, "Redis ": true, "MaintenanceRecord eu": true}))
	})

	It("is found among more than are read by name", Label("large"), func() {
		w := newWorld(offering("7.2.8"))
		all := w.addMany("db", 1001)
		w.settle()
		w.decide("halt: [{target: 7.2.10}]")
		w.edit(offering("7.2.10"))
		w.tickAll(3, rename(w)...)
		Expect(w.fleetOf("eu").Reasons).To(Equal(map[v1alpha1.Reason]int32{v1alpha1.ReasonRolloutHalted: 1001}))
		Expect(w.statusUnder("eu", all[1000])).To(wait(v1alpha1.ReasonRolloutHalted))
	})
})

var _ = DescribeTable("A fleet that has had no run says StateLost when it is deleted with a person's halt", func(halt string) {
	w := newWorld(offering("7.2.8"))
	w.addMany("db", 5)
	w.settle()
	w.decide("halt: [%s]", halt)
	w.settle()
	w.Store.Delete(Must(w.Store.Get(cluster.Fleet, "", "redis")))
	w.settle()
	w.edit(offering("7.2.8", "7.2.10"))
	w.settle()
	Expect(w.fleet().Reason).To(Equal(v1alpha1.ReasonStateLost))
	Expect(w.runningOn("7.2.8")).To(Equal(5))
}, Entry("of the whole policy", "{reason: incident}"), Entry("of a coming release", "{target: 7.2.10}"))
