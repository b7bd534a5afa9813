package functions_test

import (
	"slices"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
)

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
		Expect(w.status(first)).To(And(beIn(v1alpha1.PhaseVerifying, reason), say("This run stands still"), HaveField("Run", Equal(before))))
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
