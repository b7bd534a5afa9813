package functions_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// tickWith is tick for a pipeline that someone has edited.
func (w *world) tickWith(spec opsv1alpha1.OperationSpec, count int) {
	GinkgoHelper()
	for range count {
		w.apply(spec)
		w.react()
		w.now = w.now.Add(time.Minute)
	}
}

// tickWithOutcome is a tick that leaves its outcome on an Operation, as Crossplane does. It lets 20 seconds pass.
func (w *world) tickWithOutcome(beforeWrites func()) {
	GinkgoHelper()
	result := Must(w.Run(context.Background(), w.tickSpec()))
	beforeWrites()
	applied, conditions := []string{}, `{type: Succeeded, status: "True"}`
	for _, write := range result.Writes {
		if err := w.Store.Apply(write); err != nil {
			conditions = fmt.Sprintf(`{type: Synced, status: "False", message: %q}`, "cannot apply desired resource: "+err.Error())
		} else {
			applied = append(applied, fmt.Sprintf("{kind: %s, namespace: %q, name: %s}", write.GetKind(), write.GetNamespace(), write.GetName()))
		}
	}
	w.Store.Put(parse(`{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation, metadata: {name: tick, labels: {%s: %s}},
  status: {pipeline: [{step: report, output: %s}], appliedResourceRefs: [%s], conditions: [%s]}}`,
		pipeline.LabelCronOperation, pipeline.TickName("redis"), Must(json.Marshal(result.Output)), text.Join(applied), conditions))
	w.react()
	w.now = w.now.Add(20 * time.Second)
}

func (w *world) tickSpecWithout(kind string) opsv1alpha1.OperationSpec {
	spec, at := w.tickSpec(), slices.Index(pipeline.Kinds, kind)
	spec.Pipeline = slices.Delete(spec.Pipeline, at, at+1)
	return spec
}

// verifyingABadVersion has two instances and one slot. It returns the one that has 7.2.10, which never gets healthy, and the other.
func verifyingABadVersion(specs ...string) (w *world, first, second string) {
	GinkgoHelper()
	w = newWorld(append([]string{"rollout: {maxConcurrent: 1}"}, specs...)...)
	w.broken["7.2.10"] = true
	all := w.addMany("db", 2)
	for w.version(all[0]) == w.version(all[1]) {
		w.tick()
	}
	if w.version(all[0]) != "7.2.10" {
		slices.Reverse(all)
	}
	w.until(all[0], beIn(v1alpha1.PhaseVerifying))
	return w, all[0], all[1]
}

var _ = Describe("A run whose step is missing from the tick", func() {
	It("says so, and ends by its deadline, if it is a restore", func() {
		w := newWorld(withStop)
		w.add("cart")
		w.settle()
		w.request(w.namingBackup("cart", "{instances: [cart/cart], restore: {confirm: cart}}"))
		spec := w.tickSpecWithout(v1alpha1.KindRestore)
		w.tickWith(spec, 8)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseRestoring, v1alpha1.ReasonPipelineIncomplete), say("lacks the step Restore")))
		w.tickWith(spec, 70)
		Expect(w.status("cart").History[0]).To(And(HaveField("Outcome", v1alpha1.OutcomeFailed), say("the instance was not changed")))
		Expect(w.fleet().Slots).To(BeEmpty())
	})

	It("ends by its deadline, if it is a rollback that the policy no longer wants", func() {
		w, first, _ := verifyingABadVersion()
		w.until(first, beIn(v1alpha1.PhaseRollingBack))
		w.edit("{onFailure: Halt, onMajorFailure: Halt}")
		w.tickWith(w.tickSpecWithout(v1alpha1.KindRollback), 20)
		Expect(w.status(first)).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed), say("lacks the step Rollback")))
		Expect(w.fleet().Slots).To(BeEmpty())
	})

	It("waits for the pipeline to be mended, if the policy needs that step", func() {
		w, first, _ := verifyingABadVersion()
		w.until(first, beIn(v1alpha1.PhaseRollingBack))
		w.tickWith(w.tickSpecWithout(v1alpha1.KindRollback), 30)
		Expect(w.status(first)).To(And(beIn(v1alpha1.PhaseRollingBack, v1alpha1.ReasonPipelineIncomplete), say("lacks the step Rollback")))
		w.settle()
		Expect(w.status(first)).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
	})
})

var _ = Describe("A run that stands still", func() {
	DescribeTable("says so on its record, and goes on afterwards", func(stop func(*world) opsv1alpha1.OperationSpec, reason v1alpha1.Reason) {
		w, first, _ := verifyingABadVersion()
		before, spec := w.status(first).Run, stop(w)
		w.tickWith(spec, 3)
		Expect(w.status(first)).To(And(beIn(v1alpha1.PhaseVerifying, reason), say("this run stands still"), HaveField("Run", Equal(before))))
		Expect(w.apply(spec).Writes).To(BeEmpty())
		w.edit("{schedule: {always: true}, related: null}")
		w.settle()
		Expect(w.status(first)).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
	},
		Entry("for want of a right that Select needs", func(w *world) opsv1alpha1.OperationSpec {
			defer w.edit("related: [{name: release, apiVersion: helm.example.org/v1, kind: Release}]")
			return w.tickSpec()
		}, v1alpha1.ReasonPipelineIncomplete),
		Entry("for want of a step that the policy has come to need", func(w *world) opsv1alpha1.OperationSpec {
			w.edit(withK8up)
			return w.tickSpecWithout(v1alpha1.KindBackupTrigger)
		}, v1alpha1.ReasonPipelineIncomplete),
		Entry("for want of a gate", func(w *world) opsv1alpha1.OperationSpec {
			return w.tickSpecWithout(v1alpha1.KindWindowCheck)
		}, v1alpha1.ReasonPipelineIncomplete),
	)
})

var _ = Describe("A policy that needs a new right", func() {
	// neverReads fails the spec if the function asks Crossplane for a kind.
	neverReads := func(w *world, group string) {
		w.Function = meddler{w.Function, func(_ string, req *fnv1.RunFunctionRequest) {
			Expect(req.GetRequiredResources()).NotTo(HaveKey(HavePrefix(group)))
		}}
	}

	It("still rolls back, starts no upgrade, and says why", func() {
		w, first, second := verifyingABadVersion("rollout: {maxConcurrent: 1, haltAfter: 5}")
		old := w.tickSpec()
		w.edit("backup: {k8up: {}, every: 1h}")
		neverReads(w, "k8up.io")
		w.tickWith(old, 30)
		Expect(w.status(first)).To(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("Version.Current", "7.2.8")))
		Expect(w.status(second)).To(And(wait(v1alpha1.ReasonPipelineIncomplete), say("Backup.k8up.io"), HaveField("History", BeEmpty())))
		Expect(w.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonPipelineIncomplete), HaveField("Slots", BeEmpty())))
	})

	It("rolls nothing back for a smoke test that it may not run", func() {
		w := newWorld()
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		old := w.tickSpec()
		w.edit("verify: {smokeTest: {spec: {template: {spec: {containers: [{name: a, image: b}]}}}}}")
		neverReads(w, "batch")
		w.tickWith(old, 30)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseVerifying, v1alpha1.ReasonPipelineIncomplete), say("Job.batch")))
	})
})

var _ = Describe("A run whose record is lost after the write", func() {
	DescribeTable("keeps its slot, is verified and rolled back, and its failure counts", func(lose func(w *world, name string)) {
		w, first, second := verifyingABadVersion()
		lose(w, first)
		w.tick()
		Expect(w.status(first)).To(And(beIn(v1alpha1.PhaseVerifying), HaveField("Run.Note", ContainSubstring("record was lost"))))
		w.settle()
		Expect(w.status(first)).To(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("Version.Current", "7.2.8")))
		Expect(w.status(second)).To(And(wait(v1alpha1.ReasonRolloutHalted), HaveField("History", BeEmpty())))
	},
		Entry("by a deletion", (*world).deleteRecord),
		Entry("with a restore of the instance under a new UID", func(w *world, name string) {
			w.deleteRecord(name)
			instance := w.instance(name)
			w.Store.Delete(instance)
			instance.SetUID("")
			w.Store.Put(instance)
		}),
	)

	It("takes a rollback that was already on its way for its own, and not for a revert", func() {
		w, first, second := verifyingABadVersion()
		w.deleteRecord(first)
		w.tick()
		w.patch(first, fmt.Sprintf("{spec: {version: 7.2.8}, metadata: {annotations: {%s: %s}}}",
			v1alpha1.AnnotationLastWrite, plan.StampOf(w.status(first).Run, plan.Back)))
		w.settle()
		Expect(w.status(first)).To(And(haveOutcomes(v1alpha1.OutcomeRolledBack), HaveField("History", ConsistOf(HaveField("Message", ContainSubstring("lost with the record"))))))
		Expect(w.status(second)).To(And(wait(v1alpha1.ReasonRolloutHalted), HaveField("History", BeEmpty())))
	})

	It("fails, and offers no rollback, if its slot does not have the earlier version", func() {
		w, first, second := verifyingABadVersion()
		object := Must(w.Store.Get(cluster.Fleet, "", "redis"))
		fleet := w.fleet()
		fleet.Slots[0].From = v1alpha1.Values{}
		Expect(cluster.SetJSON(object, "status", fleet)).To(Succeed())
		w.Store.Put(object)
		w.deleteRecord(first)
		w.settle()
		Expect(w.status(first)).To(And(beIn(v1alpha1.PhaseFailed), say("earlier version was lost"), Not(say("kubectl")), Not(say("no backup was taken"))))
		Expect(w.status(second)).To(wait(v1alpha1.ReasonRolloutHalted))
	})
})

var _ = Describe("A change of fieldPath", func() {
	toImage := strings.Replace(offering("7.2.10"), "spec.version", "spec.image", 1)

	It("leaves a run with the field that it wrote", func() {
		w, first, second := verifyingABadVersion()
		w.patch(first, "spec: {image: 7.2.8}")
		w.patch(second, "spec: {image: 7.2.8}")
		w.edit(toImage)
		w.settle()
		Expect(w.version(first)).To(Equal("7.2.8"))
		Expect(w.status(first)).To(haveOutcomes(v1alpha1.OutcomeRolledBack))
		Expect(w.status(second)).To(wait(v1alpha1.ReasonRolloutHalted))
	})

	It("offers no command for a field that the policy no longer names", func() {
		w, first, _ := verifyingABadVersion("onFailure: Halt")
		w.patch(first, "spec: {image: 7.2.10}")
		w.edit(toImage)
		w.settle()
		Expect(w.status(first)).To(And(beIn(v1alpha1.PhaseFailed), say("no longer maintains spec.version"), Not(say("kubectl"))))
		Expect(w.refusal("{instances: [" + first + "/" + first + "], rollback: {}}")).To(MatchError(ContainSubstring("no instance")))
	})

	It("calls off a run that has not written yet", func() {
		w := newWorld()
		w.add("cart", "spec: {image: 7.2.10}")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		w.edit(toImage)
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeCancelled)))
		Expect(w.written).NotTo(HaveKey("Redis"))
	})

	It("is no revert of the run before it", func() {
		w := newWorld()
		w.add("cart", "spec: {image: 7.2.8}")
		w.settle()
		w.edit(toImage)
		w.settle()
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), HaveField("Blocked", BeEmpty())))
	})
})

var _ = Describe("An instance that is deselected", func() {
	const selected, deselect = "instances: {apiVersion: db.example.org/v1, kind: Redis, selector: {matchLabels: {managed: 'yes'}}}", "metadata: {labels: {managed: 'no'}}"
	var w *world
	BeforeEach(func() {
		w = newWorld(selected, "onFailure: Halt")
		w.add("cart", "metadata: {labels: {managed: 'yes'}}")
		w.broken["7.2.10"] = true
	})

	It("in mid-run is Failed if that run fails, until it is healthy", func() {
		w.until("cart", beIn(v1alpha1.PhaseVerifying))
		w.patch("cart", deselect)
		w.settle()
		w.after(day)
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed), say("no longer selects")))
		Expect(w.fleet().Counts.Failed).To(BeEquivalentTo(1))
		w.broken["7.2.10"] = false
		w.until("cart", beIn(v1alpha1.PhaseUnmanaged))
		Expect(w.fleet().Counts.Instances).To(BeZero())
	})

	It("after it has failed is no longer the policy's", func() {
		w.settle()
		w.patch("cart", deselect)
		w.settle()
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseUnmanaged))
	})
})

var _ = Describe("An instance that changes faster than an Operation", func() {
	busyTick := func(w *world, name string) {
		w.tickWithOutcome(func() { w.patch(name, fmt.Sprintf("status: {heartbeat: %d}", w.now.Unix())) })
	}

	It("is not upgraded, and its record says why", func() {
		w := newWorld()
		w.add("cart")
		w.until("cart", beIn(v1alpha1.PhaseApplying))
		for range 6 {
			busyTick(w, "cart")
		}
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseApplying), say("changes so often")))
		for range 50 {
			busyTick(w, "cart")
		}
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonWriteRejected), say("changes so often"), HaveField("Version.Current", "7.2.8")))
	})
})
